name: lookups
about: The call times out at 100 ms. A lookup takes 2 ms, and the next starts 20 ms after it.
latency: 1ms
services:
  app:
    steps:
      - call: db
        timeout: 100ms
        key: per_call
        reconcile: {budget: 1s, timeout: 50ms, attempts: 3, backoff: 20ms}
  db:
    steps: [{work: 10ms}, {commit: row}]
faults:
  - {kind: drop_response, at: db, nth: 1}
expect:
  outcome: unknown
  elapsed_ms: 100
  confirmed: success
  confirmed_ms: 102
  calls.app.db.results: [timeout]
  services.db.requests: 2
  services.db.executions: 1
  services.db.work_ms: 10
  invariants.recovery_is_bounded: held
  invariants.within_budget: held
  invariants.no_attempt_at_zero_budget: held
variants:
  only-on-unknown:
    set: {faults.0.kind: refuse}
    expect: {outcome: failed, confirmed: null, services.db.requests: 0, invariants.recovery_is_bounded: not_exercised}
  waits-for-the-answer:
    set: {services.app.steps.db.reconcile.wait: true}
    expect: {outcome: success, elapsed_ms: 102, confirmed: null}
  absent-settles-nothing:
    set: {faults.0.kind: drop_request}
    expect: {outcome: unknown, confirmed: null, confirmed_ms: null, services.db.requests: 3}
  waits-in-vain:
    set: {services.app.steps.db.reconcile.wait: true, faults.0.kind: drop_request}
    expect: {outcome: unknown, elapsed_ms: 146}
  lookup-comes-before-dropping-the-doubt:
    set: {services.app.steps.db.reconcile.wait: true, services.app.steps.db.on_unknown: fail}
    expect: {outcome: success}
  settled-failure-falls-back:
    set:
      services.app.steps.db.reconcile: {budget: 1s, wait: true, if_absent: fence}
      services.app.steps.db.fallback: {label: later, when: [failed]}
      faults.0.kind: drop_request
    expect: {outcome: degraded, elapsed_ms: 102}
  found-once-committed:
    about: Lookups arrive at 101 and 123 ms, and the commit is at 111 ms.
    set: {services.db.steps: [{work: 110ms}, {commit: row}, {work: 1s}], services.db.workers: 1, services.db.queue: 0}
    expect: {confirmed: success, confirmed_ms: 124, services.db.rejected: 0}
  found-once-succeeded:
    about: db commits nothing itself, so it is found only after it ends at 113 ms.
    set: {services.db.steps: [{call: disk}, {work: 110ms}], services.disk: {steps: [{commit: row}]}}
    expect: {confirmed: success, confirmed_ms: 124}
  lag-is-at-least-this-old:
    set: {services.db.lookup_lag: 90ms}
    expect: {confirmed_ms: 102}
  lag-hides-it-once:
    set: {services.db.lookup_lag: 91ms}
    expect: {confirmed_ms: 124}
  ignores-ttl-and-scope:
    set: {services.db.replicas: 2, services.db.dedupe: {ttl: 1ms, scope: replica}}
    expect: {confirmed: success, confirmed_ms: 102}
  faults-hit-lookups:
    set: {faults.0.nth: [1, 2]}
    expect: {confirmed_ms: 172, faults.0.fired: 2}
  hang-stalls-a-lookup:
    set: {faults: [{kind: drop_response, at: db, nth: 1}, {kind: hang, at: db, nth: 2, for: 30ms}]}
    expect: {confirmed_ms: 132}
  hang-before-a-step-does-not:
    set: {faults: [{kind: drop_response, at: db, nth: 1}, {kind: hang, at: db, nth: 2, before: 0, for: 30ms}]}
    expect: {confirmed_ms: 102, faults.1.fired: 1}
  crash-meets-a-lookup-before-its-reply:
    set: {faults: [{kind: drop_response, at: db, nth: 1}, {kind: crash, at: db, nth: 2}]}
    expect: {confirmed_ms: 124}
  lookups-advance-the-rotation:
    set: {services.db.replicas: 2, faults: [{kind: drop_response, at: db, nth: 1}, {kind: refuse, at: db, replica: 2}]}
    expect: {confirmed_ms: 124, faults.1.fired: 1}
  own-budget-ends-it:
    set: {services.app.steps.db.reconcile: {budget: 80ms, timeout: 50ms, attempts: 9, wait: true}, faults.0.nth: null}
    expect: {outcome: unknown, elapsed_ms: 180, services.db.requests: 3}
  own-budget-replaces-the-others:
    set: {services.app.budget: 100ms, services.app.steps.db.budget: 100ms, invariants: {timeout_fits_budget: true, no_orphan_work: true}}
    expect: {confirmed_ms: 102, invariants.timeout_fits_budget: held, invariants.no_orphan_work: held}
  no-budget-is-no-deadline:
    set: {services.app.budget: 100ms, services.app.steps.db.reconcile.budget: null}
    expect: {confirmed_ms: 102, violations: [recovery_is_bounded]}
  calls-budget-ends-with-its-last-attempt:
    set: {services.app.steps.db.budget: 100ms, services.app.steps.db.reconcile.wait: true}
    expect: {elapsed_ms: 102, invariants.within_budget: held}
  waiting-overruns-the-handler:
    set: {services.app.budget: 100ms, services.app.steps.db.reconcile.wait: true}
    expect: {outcome: success, elapsed_ms: 102, violations: [within_budget]}
  reserve-makes-room:
    set: {services.app.budget: 100ms, services.app.steps.db.reconcile.wait: true, services.app.steps.db.reserve: 10ms}
    expect: {outcome: success, elapsed_ms: 92}
  abort-cuts-the-wait:
    set: {services.app.budget: 101ms, services.app.abort_on: [deadline], services.app.steps.db.reconcile.wait: true}
    expect: {outcome: unknown, elapsed_ms: 101}
  no-key-to-forward:
    set: {services.app.steps.db.key: forward}
    expect: {outcome: unknown, confirmed: null, services.db.requests: 1, invariants.recovery_is_bounded: not_exercised}

  absent-taken-as-failure:
    set: {services.app.steps.db.reconcile.if_absent: fail, services.db.steps.0.work: 500ms}
    expect: {confirmed: failed, confirmed_ms: 102, services.db.requests: 2, violations: [honest_outcome]}
  fence-stops-a-start:
    set: {services.app.steps.db.reconcile.if_absent: fence, faults: [{kind: delay_request, at: db, nth: 1, by: 500ms}]}
    expect: {confirmed: failed, services.db.requests: 2, services.db.executions: 0}
  fence-stops-the-next-commit:
    set: {services.app.steps.db.reconcile.if_absent: fence, services.db.steps.0.work: 500ms}
    expect: {confirmed: failed, services.db.work_ms: 500, effects.row.committed: 0}
  fence-has-no-lag:
    set: {services.app.steps.db.reconcile.if_absent: fence, services.db.lookup_lag: 1h}
    expect: {confirmed: success, confirmed_ms: 102}
  fence-does-not-reach-below:
    set:
      services.app.steps.db.reconcile.if_absent: fence
      services.db.steps: [{work: 500ms}, {call: disk, key: forward}]
      services.disk: {dedupe: true, steps: [{commit: row}]}
    expect: {confirmed: failed, effects.row.standing: 1, violations: [honest_outcome]}
  cleanup-commit-is-not-seen:
    set: {services.db: {steps: [{fail: true}], cleanup: {budget: 1s, steps: [{commit: audit}]}}}
    expect: {confirmed: null, effects.audit.standing: 1, services.db.requests: 4}
  cleanup-commit-is-not-voided:
    set:
      services.app.steps.db.reconcile.if_absent: fence
      services.db.steps.0.work: 500ms
      services.db.cleanup: {budget: 1s, steps: [{commit: audit}]}
    expect: {confirmed: failed, effects.row.committed: 0, effects.audit.standing: 1}

  found-does-not-mean-finished:
    set: {services.db.steps: [{commit: row}, {commit: index}], faults.0.kind: crash}
    expect: {confirmed: success, confirmed_ms: 4, effects.index.standing: 0, violations: [honest_outcome]}
  found-carries-no-label:
    set:
      services.app.steps.db.reconcile.wait: true
      services.db.steps: [{call: cache, fallback: {label: stale}}, {commit: row}]
      services.cache: {steps: [{fail: true}]}
    expect: {outcome: success}
  success-covers-only-that-call:
    set: {services.app.steps: [{call: db, timeout: 100ms, key: per_call, reconcile: {budget: 1s}}, {commit: receipt}]}
    expect: {confirmed: success, effects.receipt.standing: 0, invariants.honest_outcome: held}
  failure-covers-the-whole-operation:
    set:
      services.app.steps: [{commit: hold}, {call: db, timeout: 100ms, key: per_call, reconcile: {budget: 1s, if_absent: fence}}]
      faults.0.kind: drop_request
    expect: {confirmed: failed, violations: [honest_outcome]}
  judged-only-after-unknown:
    set:
      services.app.steps.db.reconcile.if_absent: fail
      services.app.steps.db.fallback: {label: pending}
      services.db.steps.0.work: 500ms
    expect: {outcome: degraded, confirmed: failed, invariants.honest_outcome: held}
  last-to-settle-is-confirmed:
    set:
      services.app.steps:
        - parallel:
            - {name: late, call: db, timeout: 200ms, key: per_call, reconcile: {budget: 1s}}
            - {name: early, call: db, timeout: 100ms, key: per_call, reconcile: {budget: 1s, if_absent: fence}}
      faults: [{kind: drop_response, at: db, nth: 1}, {kind: drop_request, at: db, nth: 2}]
    expect: {outcome: unknown, confirmed: success, confirmed_ms: 202}
  inner-handler-confirms-nothing:
    set:
      services.app.steps: [{call: api}]
      services.api: {steps: [{call: db, timeout: 100ms, key: per_call, reconcile: {budget: 1s}}]}
    expect: {outcome: unknown, elapsed_ms: 102, confirmed: null, services.db.requests: 2}
  cleanup-confirms-nothing:
    set:
      services.app:
        steps: [{fail: true}]
        cleanup: {budget: 1s, steps: [{call: db, timeout: 100ms, key: per_call, reconcile: {budget: 1s}}]}
    expect: {outcome: failed, confirmed: null, services.db.requests: 2}
  crash-ends-background-lookups:
    set: {faults: [{kind: drop_request, at: db, nth: 1}, {kind: crash, at: app, during: [110ms, 111ms]}]}
    expect: {outcome: unknown, services.db.requests: 1}
