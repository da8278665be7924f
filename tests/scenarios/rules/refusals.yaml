name: refusals
about: The request leaves at 0 and meets a replica that is down at 5 ms, when the link has been cut.
latency: 5ms
services:
  app:
    steps: [{call: db, timeout: 100ms}]
  db:
    steps: [{work: 10ms}]
faults:
  - {kind: crash, at: db, during: [0, 1s]}
  - {kind: partition, from: app, at: db, during: [2ms, 1s]}
expect: {calls.app.db.results: [timeout], elapsed_ms: 100, services.db.requests: 0}
variants:
  the-link-is-whole:
    set: {faults: [{kind: crash, at: db, during: [0, 1s]}]}
    expect: {calls.app.db.results: [refused], elapsed_ms: 10}
