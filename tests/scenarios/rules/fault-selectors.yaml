name: fault-selectors
about: Five calls, which start at 0, 10, 20, 30 and 40 ms whether or not they are refused.
latency: 5ms
services:
  app:
    steps: [{call: db, repeat: 5, fallback: {label: skipped}}]
  db: {}
faults:
  - {kind: refuse, at: db}
expect: {faults.0.fired: 5}
variants:
  nth:
    set: {faults.0.nth: [2, 4]}
    expect: {calls.app.db.results: [ok, refused, ok, refused, ok], faults.0.fired: 2}
  during-has-its-start-and-not-its-end:
    set: {faults.0.during: [10ms, 30ms]}
    expect: {calls.app.db.results: [ok, refused, refused, ok, ok]}
  chosen-when-the-attempt-starts:
    set: {faults.0.during: [11ms, 21ms]}
    expect: {calls.app.db.results: [ok, ok, refused, ok, ok]}
  nth-counts-outside-during-too:
    set: {faults.0.during: [10ms, 1s], faults.0.nth: [1, 3]}
    expect: {calls.app.db.results: [ok, ok, refused, ok, ok]}
  certain-probability:
    set: {faults.0.probability: 100%, faults.0.nth: 2}
    expect: {calls.app.db.results: [ok, refused, ok, ok, ok]}
  unlucky-probability-still-passes:
    set: {faults.0.probability: 0.000000001}
    expect: {outcome: success, faults.0.fired: 0}
  sticky-outlives-nth:
    set: {faults.0.nth: 3, faults.0.sticky: true}
    expect: {calls.app.db.results: [ok, ok, refused, refused, refused], faults.0.fired: 3}
  sticky-outlives-during:
    set: {faults.0.during: [10ms, 11ms], faults.0.sticky: true}
    expect: {calls.app.db.results: [ok, refused, refused, refused, refused]}
  sticky-keeps-to-its-replica:
    set: {services.db.replicas: 2, faults.0.replica: 1, faults.0.nth: 2, faults.0.sticky: true}
    expect: {calls.app.db.results: [ok, ok, refused, ok, refused]}
  sticky-does-not-extend-a-crash:
    set: {faults: [{kind: crash, at: db, during: [10ms, 20ms], sticky: true}]}
    expect: {calls.app.db.results: [ok, refused, ok, ok, ok]}
  sticky-does-not-extend-a-partition:
    set: {services.app.steps.db.timeout: 20ms, faults: [{kind: partition, at: db, during: [10ms, 11ms], sticky: true}]}
    expect: {calls.app.db.results: [ok, timeout, ok, ok, ok], faults.0.fired: 1}
  nth-counts-what-was-lost:
    set: {faults: [{kind: refuse, at: db, nth: 1}, {kind: fail, at: db, nth: 2}]}
    expect: {calls.app.db.results: [refused, failed, ok, ok, ok]}
  nth-skips-copies:
    set: {faults: [{kind: duplicate_request, at: db, nth: 1}, {kind: fail, at: db, nth: 2}]}
    expect: {calls.app.db.results: [ok, failed, ok, ok, ok], services.db.requests: 6}
  nth-counts-one-callers-requests:
    set:
      services.app.steps: [{call: db}, {call: api}]
      services.api: {steps: [{call: db, attempts: 2}]}
      faults: [{kind: refuse, at: db, from: api, nth: 1}]
    expect: {calls.app.db.results: [ok], calls.api.db.results: [refused, ok]}
  nth-counts-one-endpoints-requests:
    set:
      services.app.steps: [{name: read, call: db/read}, {name: scan, call: db/scan, attempts: 2}]
      services.db: {endpoints: {read: {steps: []}, scan: {steps: []}}}
      faults: [{kind: refuse, at: db/scan, nth: 1}]
    expect: {calls.app.read.results: [ok], calls.app.scan.results: [refused, ok]}
  scripted-faults-reach-a-local-layer:
    set: {services.db.local: true}
    expect: {faults.0.fired: 5, elapsed_ms: 0}

  refused-operation:
    set: {faults: [{kind: refuse, at: app}]}
    expect: {outcome: failed, elapsed_ms: 0, services.app.requests: 0}
  throttled-operation:
    set: {faults: [{kind: throttle, at: app}]}
    expect: {outcome: failed, elapsed_ms: 0, services.app.requests: 1, services.app.rejected: 1}
  failed-operation:
    set: {faults: [{kind: fail, at: app}]}
    expect: {outcome: failed, services.app.executions: 0}
  operation-meets-an-error:
    set: {faults: [{kind: error, at: app}]}
    expect: {outcome: unknown, elapsed_ms: 0}
  operation-meets-a-reset:
    set: {faults: [{kind: reset, at: app}]}
    expect: {outcome: unknown, elapsed_ms: 50}
  operation-meets-a-crash:
    set: {faults: [{kind: crash, at: app, during: [25ms, 1s]}]}
    expect: {outcome: unknown, elapsed_ms: 25, calls.app.db.results: [ok, ok, abandoned]}
  lost-operation:
    set: {faults: [{kind: drop_request, at: app}]}
    expect: {outcome: unanswered, elapsed_ms: null, latency_ms.mean: null, violations: [always_answers]}
  delayed-operation:
    set: {faults: [{kind: delay_request, at: app, by: 7ms}, {kind: delay_response, at: app, by: 100ms}]}
    expect: {outcome: success, elapsed_ms: 157}
  from-spares-operations:
    set:
      workload:
        - {rate: 1/s, arrivals: even, operations: 1, entry: app}
        - {rate: 1/s, arrivals: even, operations: 1, entry: db}
      faults.0.from: app
    expect: {operations.success: 1, operations.degraded: 1, faults.0.fired: 5}
