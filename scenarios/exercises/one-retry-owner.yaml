# No service may get more than three requests for one click, any two lost messages must still end
# in success, and the user must never wait for more than 2 s. You may change each call's
# `attempts` and `timeout`.
# Press Grade, or run: retrysim test one-retry-owner.yaml --against one-retry-owner.rubric.yaml
name: one-retry-owner
about: An exercise. Survive any two lost messages with at most three requests to any service.
latency: 10ms
invariants: {max_requests: 3}
services:
  app:
    steps:
      - {call: gateway, timeout: 10s, attempts: 3}
  gateway:
    steps:
      - {call: catalog, timeout: 3s, attempts: 3}
  catalog:
    steps:
      - {call: db, timeout: 500ms, attempts: 3}
  db:
    steps: [{work: 200ms}]
faults:
  - {kind: fail, at: db}
# What the bug looks like. Delete this once you start to fix it; the rubric never reads it.
expect: {services.db.requests: 27, violations: [max_requests]}
