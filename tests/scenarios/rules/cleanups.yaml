name: cleanups
about: api fails at 11 ms. Its reply leaves at once, and its cleanup calls log.
latency: 1ms
services:
  app:
    steps: [{call: api, timeout: 100ms}]
  api:
    steps: [{work: 10ms}, {fail: true}]
    cleanup: {budget: 1s, steps: [{call: log}]}
  log:
    steps: [{work: 200ms}, {commit: entry}]
expect:
  outcome: failed
  elapsed_ms: 12
  calls.api.log.started_ms: [11]
  calls.api.log.granted_ms: [1000]
  effects.entry.standing: 1
  invariants.honest_outcome: held
  invariants.recovery_is_bounded: held
variants:
  not-after-success:
    set: {services.api.steps: [{work: 10ms}]}
    expect: {outcome: success, calls.api.log.attempts: 0, invariants.recovery_is_bounded: not_exercised}
  after-success-if-asked:
    set: {services.api.steps: [{work: 10ms}], services.api.cleanup.when: [success]}
    expect: {outcome: success, effects.entry.standing: 1}
  not-after-unknown:
    set: {services.api.steps: [{call: db}], services.db: {steps: [{commit: row}]}, faults: [{kind: error, at: db}]}
    expect: {outcome: unknown, calls.api.log.attempts: 0}
  after-unknown-if-asked:
    set:
      services.api.steps: [{call: db}]
      services.api.cleanup.when: [unknown]
      services.db: {steps: [{commit: row}]}
      faults: [{kind: error, at: db}]
    expect: {calls.api.log.started_ms: [3]}
  goes-by-the-handler-and-not-the-wire:
    set: {faults: [{kind: drop_response, at: api}]}
    expect: {outcome: unknown, calls.api.log.started_ms: [11]}
  takes-no-worker:
    set: {services.api.workers: 1, services.api.queue: 0, services.app.steps.api.attempts: 2}
    expect: {calls.app.api.results: [failed, failed], calls.api.log.started_ms: [11, 23], effects.entry.duplicates: 0}
  replaces-every-other-budget:
    set:
      services.app.steps.api: {call: api, budget: 5ms, propagate: true}
      invariants: {timeout_fits_budget: true, no_orphan_work: true}
      services.api.steps: [{work: 10ms}]
      services.api.cleanup.when: [success]
    expect: {calls.api.log.granted_ms: [1000], invariants.timeout_fits_budget: held, invariants.no_orphan_work: held}
  no-budget-is-no-deadline:
    set: {services.api.budget: 50ms, services.api.cleanup.budget: null}
    expect: {calls.api.log.granted_ms: [null], violations: [recovery_is_bounded]}
  answers-to-its-own-budget:
    set: {services.api.cleanup: {budget: 50ms, steps: [{work: 51ms}]}}
    expect: {services.api.work_ms: 61, violations: [within_budget]}
  its-budget-binds-handlers-below:
    set:
      services.api.cleanup.budget: 50ms
      services.log.steps: [{work: 200ms}, {call: disk}]
      services.disk: {}
    expect: {calls.api.log.results: [timeout], violations: [no_attempt_at_zero_budget]}
  stops-at-its-first-failure:
    set: {services.api.cleanup.steps: [{fail: true}, {call: log}]}
    expect: {calls.api.log.attempts: 0}
  follows-an-abort-and-is-not-aborted:
    set: {services.api.budget: 5ms, services.api.abort_on: [deadline], services.api.kill_after: 20ms}
    expect: {elapsed_ms: 7, calls.api.log.started_ms: [6], calls.api.log.results: [ok]}
  is-not-aborted-at-its-own-budget:
    set: {services.api.abort_on: [deadline], services.api.cleanup: {budget: 50ms, steps: [{work: 80ms}, {commit: entry}]}}
    expect: {effects.entry.standing: 1, violations: [within_budget]}
  is-not-cancelled:
    set: {services.app.steps.api.cancel: true, services.api.abort_on: [cancel], faults: [{kind: drop_response, at: api}]}
    expect: {calls.api.log.results: [ok]}
  not-after-a-kill:
    set: {services.api.kill_after: 5ms}
    expect: {calls.api.log.attempts: 0}
  not-after-a-crash:
    set: {faults: [{kind: crash, at: api, after: 1}]}
    expect: {calls.app.api.results: [reset], calls.api.log.attempts: 0}
  crash-ends-it:
    set: {faults: [{kind: crash, at: api, during: [50ms, 60ms]}]}
    expect: {calls.api.log.results: [abandoned], calls.api.log.used_ms: [39]}
  not-if-no-step-began:
    set: {services.api.budget: 5ms, services.api.abort_on: [deadline], faults: [{kind: hang, at: api}]}
    expect: {calls.app.api.results: [failed], calls.api.log.attempts: 0}
  not-after-a-fault-answered:
    set: {faults: [{kind: fail, at: api}]}
    expect: {calls.api.log.attempts: 0}
  not-after-a-replay:
    set: {services.app.steps.api.attempts: 2, services.app.steps.api.key: per_call, services.api.dedupe: {errors: replay}}
    expect: {services.api.deduplicated: 1, calls.api.log.attempts: 1}
  service-cleanup-serves-its-endpoints:
    set:
      services.app.steps: [{call: api/save}]
      services.api: {cleanup: {budget: 1s, steps: [{call: log}]}, endpoints: {save: {steps: [{fail: true}]}}}
    expect: {effects.entry.standing: 1}
  starts-before-the-next-in-the-queue:
    about: At 11 ms the cleanup sends the second request to log, and the next handler the third.
    set:
      services.app.steps: [{parallel: [{call: api, copies: 2}]}]
      services.api: {workers: 1, steps: [{name: own, call: log}, {fail: true}], cleanup: {budget: 1s, steps: [{call: log}]}}
      services.log.steps: [{work: 8ms}]
      faults: [{kind: refuse, at: log, nth: 2}]
    expect: {calls.api.log.results: [refused, ok], calls.api.own.results: [ok, ok], calls.api.own.started_ms: [1, 11]}
