name: time-invariants
about: >-
  The promises about time and load. app's budget ends at 100 ms, and api calls db at 10 + 99 ms: in time,
  because the 10 ms on the wire are not held against it.
latency: 10ms
services:
  app:
    steps: [{call: api, budget: 100ms}]
  api:
    steps: [{work: 99ms}, {call: db, timeout: 30ms}]
  db: {}
expect: {calls.api.db.started_ms: [109], invariants.no_attempt_at_zero_budget: held, invariants.within_budget: held}
variants:
  at-the-instant-it-runs-out:
    set: {services.api.steps.0.work: 100ms}
    expect: {violations: [no_attempt_at_zero_budget]}
  connecting-and-delays-are-wire-time:
    set: {faults: [{kind: slow_connect, at: api, by: 40ms}, {kind: delay_request, at: api, by: 1s}]}
    expect: {calls.api.db.started_ms: [1149], invariants.no_attempt_at_zero_budget: held}
  a-hang-is-not:
    set: {faults: [{kind: hang, at: api, for: 1ms}]}
    expect: {violations: [no_attempt_at_zero_budget]}
  wire-time-adds-up-on-the-way-down:
    set: {services.db.steps: [{call: disk}], services.disk: {}}
    expect: {calls.db.disk.started_ms: [119], invariants.no_attempt_at_zero_budget: held}
  budget-two-layers-up:
    set: {services.db.steps: [{work: 1ms}, {call: disk}], services.disk: {}}
    expect: {violations: [no_attempt_at_zero_budget]}
  a-timeout-is-no-budget:
    set: {services.app.steps.api: {call: api, timeout: 20ms}}
    expect: {invariants.no_attempt_at_zero_budget: not_exercised, invariants.within_budget: not_exercised}
  handler-budget-counts-too:
    set: {services.app: {budget: 50ms, steps: [{call: api}]}}
    expect: {elapsed_ms: 50, violations: [no_attempt_at_zero_budget]}
  budget-with-no-attempt:
    set: {services.app: {budget: 50ms, steps: [{work: 50ms}]}, invariants: {timeout_fits_budget: true}}
    expect:
      invariants.within_budget: held
      invariants.no_attempt_at_zero_budget: not_exercised
      invariants.timeout_fits_budget: not_exercised
  one-nanosecond-over:
    set: {services.app: {budget: 50ms, steps: [{work: 50000001ns}]}}
    expect: {violations: [within_budget]}

  grant-just-fits:
    set: {invariants: {timeout_fits_budget: true}, services.api.steps.0.work: 70ms}
    expect: {invariants.timeout_fits_budget: held}
  grant-just-too-long:
    set: {invariants: {timeout_fits_budget: true}, services.api.steps.0.work: 71ms}
    expect: {violations: [timeout_fits_budget]}
  no-grant-never-fits:
    set: {invariants: {timeout_fits_budget: true}, services.api.steps: [{call: db}]}
    expect: {outcome: success, violations: [timeout_fits_budget]}
  propagated-grant-always-fits:
    set: {invariants: {timeout_fits_budget: true}, services.app.steps.api.propagate: true}
    expect: {calls.api.db.granted_ms: [1], invariants.timeout_fits_budget: held}

  step-for-a-caller-that-left:
    set: {invariants: {no_orphan_work: true}, services.api.steps: [{work: 90ms}, {work: 1ms}]}
    expect: {violations: [no_orphan_work]}
  running-step-is-no-orphan:
    set: {invariants: {no_orphan_work: true}, services.api.steps: [{work: 89ms}, {work: 1s}]}
    expect: {invariants.no_orphan_work: held}
  nobody-left:
    set: {invariants: {no_orphan_work: true}, services.api.steps: [{work: 1ms}]}
    expect: {invariants.no_orphan_work: not_exercised}
  orphan-two-layers-down:
    set: {invariants: {no_orphan_work: true}, services.api.steps: [{call: db}], services.db.steps: [{work: 200ms}, {work: 1ms}]}
    expect: {violations: [no_orphan_work]}
  orphan-of-a-parallel:
    set:
      invariants: {no_orphan_work: true}
      services.app.steps: [{need: 1, parallel: [{work: 5ms}, {call: api}]}]
      services.api.steps: [{work: 1ms}]
    expect: {outcome: success, violations: [no_orphan_work]}
  orphan-of-a-kill:
    set:
      invariants: {no_orphan_work: true}
      services.app: {kill_after: 50ms, steps: [{call: api}]}
    expect: {violations: [always_answers, no_orphan_work]}

  requests-up-to-the-limit:
    set: {invariants: {max_requests: 2}, services.app.steps: [{call: db, repeat: 2}, {call: other, repeat: 2}], services.other: {}}
    expect: {invariants.max_requests: held}
  requests-from-all-callers:
    set: {invariants: {max_requests: 2}, services.app.steps: [{call: db, repeat: 2}, {call: api}]}
    expect: {violations: [max_requests]}
  lost-and-refused-requests-count:
    set:
      invariants: {max_requests: 2}
      services.app.steps: [{call: db, timeout: 30ms, attempts: 3}]
      faults: [{kind: refuse, at: db, nth: 1}, {kind: drop_request, at: db, nth: 2}]
    expect: {services.db.requests: 1, violations: [max_requests]}
  lookups-count:
    set:
      invariants: {max_requests: 1}
      services.app.steps: [{call: db, key: per_call, reconcile: {budget: 1s}}]
      services.db.steps: [{commit: row}]
      faults: [{kind: reset, at: db, nth: 1}]
    expect: {violations: [max_requests]}
  copies-do-not-count:
    set: {invariants: {max_requests: 1}, services.app.steps: [{call: db}], faults: [{kind: duplicate_request, at: db}]}
    expect: {services.db.requests: 2, invariants.max_requests: held}
  limit-is-per-operation:
    set: {invariants: {max_requests: 1}, workload: {rate: 1/s, arrivals: even, operations: 5}}
    expect: {services.db.requests: 5, invariants.max_requests: held}
  no-request-was-sent:
    set: {invariants: {max_requests: 1}, services.app.steps: [{work: 1ms}]}
    expect: {invariants.max_requests: not_exercised}
