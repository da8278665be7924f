name: jitter-range
about: A hundred clients that wait the same second come back together, and ten get in each time.
workload: {burst: 100}
services:
  client:
    steps:
      - {call: api, attempts: 3, backoff: {base: 1s, factor: 1}}
  api:
    workers: 10
    queue: 0
    steps: [{work: 10ms}]
expect: {operations.success: 30, services.api.requests: 270}
variants:
  fixed:
    about: Spread over a second, 90 retries keep about one of the ten workers busy.
    set: {services.client.steps.api.backoff.jitter: [0.5, 1.5]}
    expect: {operations.success: 100, services.api.requests: 190, latency_ms.max: {min: 1400, max: 1525}}
