name: one-retry-owner
about: The rubric of the exercise one-retry-owner.
permitted: [services.*.steps.*.attempts, services.*.steps.*.timeout]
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
expect: {outcome: failed, check.violations: [], check.worst.elapsed_ms: {max: 2000}}
variants:
  any-two-lost-messages:
    set: {check: {max_faults: 2, kinds: [drop_request, drop_response]}}
    expect: {check.outcomes: [success]}
