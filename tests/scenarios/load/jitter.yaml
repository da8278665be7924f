name: jitter
about: Every attempt is refused at once, so an operation's latency is the sum of its waits.
workload: {rate: 100/s, operations: 20000}
services:
  app:
    steps: [{call: db, attempts: 2, backoff: {base: 100ms, jitter: full}}]
  db: {}
faults:
  - {kind: refuse, at: db}
expect: {latency_ms.mean: {min: 49.1, max: 50.9}, latency_ms.max: {min: 99, max: 101}}
variants:
  equal:
    set: {services.app.steps.db.backoff.jitter: equal}
    expect: {latency_ms.mean: {min: 74.5, max: 75.5}, latency_ms.max: {min: 99, max: 101}}
  share:
    set: {services.app.steps.db.backoff.jitter: 20%}
    expect: {latency_ms.mean: {min: 99.6, max: 100.4}, latency_ms.max: {min: 118.7, max: 121.2}}
  capped-and-then-jittered:
    set: {services.app.steps.db.backoff.max: 40ms}
    expect: {latency_ms.mean: {min: 19.6, max: 20.4}}
  jitter-can-pass-the-cap:
    set: {services.app.steps.db.backoff: {base: 100ms, max: 100ms, jitter: 20%}}
    expect: {latency_ms.max: {min: 118.7, max: 121.2}}
  decorrelated:
    about: The first wait averages (100 + 300) / 2 ms, and the second (100 + 3 x 200) / 2 ms.
    set: {services.app.steps.db.backoff.jitter: decorrelated, services.app.steps.db.attempts: 3}
    expect: {latency_ms.mean: {min: 543, max: 557}}
  decorrelated-and-capped:
    about: Half of the draws are cut to 200 ms, and the others average 150 ms.
    set: {services.app.steps.db.backoff: {base: 100ms, max: 200ms, jitter: decorrelated}}
    expect: {latency_ms.mean: {min: 174, max: 176}}
  retry-after-is-a-least-wait:
    set: {faults: [{kind: throttle, at: db, retry_after: 50ms}]}
    expect: {latency_ms.mean: {min: 62, max: 63}}
