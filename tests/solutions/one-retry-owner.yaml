name: one-retry-owner
latency: 10ms
invariants: {max_requests: 3}
services:
  app:
    steps:
      - {call: gateway, timeout: 600ms, attempts: 3}
  gateway:
    steps:
      - {call: catalog, timeout: 550ms}
  catalog:
    steps:
      - {call: db, timeout: 500ms}
  db:
    steps: [{work: 200ms}]
faults:
  - {kind: fail, at: db}
