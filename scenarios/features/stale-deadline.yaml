name: stale-deadline
about: The request carries the configured 1 s, although only 200 ms are left of the caller's budget.
services:
  app:
    budget: 2s
    steps:
      - work: 1800ms
      - {call: api, timeout: 1s, propagate: stale}
  api:
    abort_on: [deadline]
    steps: [{work: 500ms}, {call: db}]
  db:
    steps: [{work: 10ms}]
expect:
  elapsed_ms: 2000
  calls.api.db.granted_ms: [500]
  violations: [no_attempt_at_zero_budget]
variants:
  fixed:
    about: The request carries what this attempt was really granted.
    set: {services.app.steps.api.propagate: true}
    expect: {services.api.work_ms: 200, calls.api.db.attempts: 0}
