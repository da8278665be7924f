name: keys
about: >-
  Two layers make two attempts each, and every reply from db is lost. db gets four requests and makes
  one row for each different key.
latency: 1ms
services:
  app:
    steps: [{call: api, attempts: 2}]
  api:
    steps: [{call: db, timeout: 100ms, attempts: 2, key: per_operation}]
  db:
    dedupe: true
    steps: [{commit: row}]
faults:
  - {kind: drop_response, at: db}
expect: {outcome: unknown, elapsed_ms: 404, services.db.requests: 4, services.db.deduplicated: 3, effects.row.standing: 1}
variants:
  none:
    set: {services.api.steps.db.key: none}
    expect: {effects.row.standing: 4, violations: [no_duplicate_effects]}
  per-attempt:
    set: {services.api.steps.db.key: per_attempt}
    expect: {effects.row.standing: 4, violations: [no_duplicate_effects]}
  per-call:
    set: {services.api.steps.db.key: per_call}
    expect: {effects.row.standing: 2, violations: [no_duplicate_effects]}
  nothing-to-forward:
    set: {services.api.steps.db.key: forward}
    expect: {effects.row.standing: 4, violations: [no_duplicate_effects]}
  forwarded:
    set: {services.api.steps.db.key: forward, services.app.steps.api.key: per_call}
    expect: {effects.row.standing: 1}
  forwarded-from-each-attempt:
    set: {services.api.steps.db.key: forward, services.app.steps.api.key: per_attempt}
    expect: {effects.row.standing: 2, violations: [no_duplicate_effects]}
  per-operation-ignores-what-it-received:
    set: {services.app.steps.api.key: per_attempt}
    expect: {effects.row.standing: 1}
  steps-differ:
    set: {services.app.steps.api.key: per_call, services.api.steps: [{call: db, key: forward}, {call: db, key: forward}], faults: []}
    expect: {effects.row.standing: 2, services.db.deduplicated: 0}
  repeats-differ:
    set: {services.app.steps.api.key: per_call, services.api.steps: [{call: db, key: forward, repeat: 3}], faults: []}
    expect: {effects.row.standing: 3}
  copies-differ:
    set: {services.api.steps: [{parallel: [{call: db, key: per_operation, copies: 3}]}], faults: []}
    expect: {effects.row.standing: 3}
  paths-differ:
    set: {services.app.steps: [{call: api, repeat: 2}, {call: api}], faults: []}
    expect: {effects.row.standing: 3}
  operations-differ:
    set: {workload: {rate: 1/s, arrivals: even, operations: 3}}
    expect: {effects.row.standing: 3, services.db.deduplicated: 9}
  fallback-is-another-step:
    set:
      services.api.steps.db.fallback: {label: again, steps: [{call: db, key: per_operation}]}
      faults.0.nth: [1, 2]
    expect: {outcome: degraded, effects.row.standing: 2, violations: [no_duplicate_effects]}
  network-copy-keeps-even-a-per-attempt-key:
    set: {services.api.steps.db.key: per_attempt, faults: [{kind: duplicate_request, at: db, by: 5ms}]}
    expect: {effects.row.standing: 1, services.db.deduplicated: 1}
  copied-handler-makes-a-new-call:
    set: {services.api.steps.db.key: per_call, faults: [{kind: duplicate_request, at: api, by: 5ms}]}
    expect: {effects.row.standing: 2, violations: [no_duplicate_effects]}
  cleanup-forwards-its-handlers-key:
    set:
      services.app.steps.api.key: per_call
      services.api: {steps: [{fail: true}], cleanup: {budget: 1s, steps: [{call: db, key: forward}]}}
      faults: []
    expect: {services.db.requests: 2, effects.row.standing: 1}
  cleanup-is-deduplicated:
    set:
      services.app.steps.api.key: per_call
      services.api: {dedupe: true, steps: [{fail: true}], cleanup: {budget: 1s, steps: [{commit: audit}]}}
      faults: []
    expect: {services.api.executions: 2, effects.audit.standing: 1}
