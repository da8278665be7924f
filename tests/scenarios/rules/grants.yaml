name: grants
about: How long each attempt gets. No request ever arrives, so each uses all of its grant.
latency: 1ms
services:
  app:
    steps: [{call: db, timeout: 100ms, attempts: 3}]
  db:
    steps: [{work: 10ms}]
faults:
  - {kind: drop_request, at: db}
expect: {outcome: failed, elapsed_ms: 300, calls.app.db.granted_ms: [100, 100, 100], calls.app.db.used_ms: [100, 100, 100]}
variants:
  call-budget-cuts-the-last:
    set: {services.app.steps.db.budget: 250ms}
    expect: {calls.app.db.granted_ms: [100, 100, 50], invariants.within_budget: held}
  handler-budget-is-tighter:
    set: {services.app.steps.db.budget: 250ms, services.app.budget: 130ms}
    expect: {calls.app.db.granted_ms: [100, 30]}
  nothing-starts-at-zero:
    set: {services.app.steps.db.budget: 200ms}
    expect: {calls.app.db.attempts: 2, invariants.no_attempt_at_zero_budget: held}
  not-even-the-first:
    set: {services.app: {budget: 50ms, steps: [{work: 50ms}, {call: db}]}, faults: []}
    expect: {outcome: failed, elapsed_ms: 50, calls.app.db.attempts: 0, invariants.no_attempt_at_zero_budget: not_exercised}
  wait-as-long-as-what-is-left:
    set: {services.app.steps.db.budget: 150ms, services.app.steps.db.backoff: 50ms}
    expect: {elapsed_ms: 100, calls.app.db.attempts: 1}
  wait-just-shorter:
    set: {services.app.steps.db.budget: 150ms, services.app.steps.db.backoff: 49ms}
    expect: {elapsed_ms: 150, calls.app.db.granted_ms: [100, 1]}

  share-of-what-is-left:
    set: {services.app: {budget: 1s, steps: [{work: 400ms}, {call: db, budget: 25%, timeout: 100ms, attempts: 3}]}}
    expect: {elapsed_ms: 550, calls.app.db.granted_ms: [100, 50]}
  share-is-taken-anew-for-each-repeat:
    set: {services.app: {budget: 800ms, steps: [{call: db, budget: 50%, repeat: 3, fallback: {label: none}}]}}
    expect: {outcome: degraded, calls.app.db.granted_ms: [400, 200, 100]}
  share-of-no-deadline:
    set: {services.app.steps.db: {call: db, budget: 10%}, faults: []}
    expect: {outcome: success, calls.app.db.granted_ms: [null]}
  reserve-moves-the-deadline:
    set: {services.app.budget: 200ms, services.app.steps.db.reserve: 40ms}
    expect: {elapsed_ms: 160, calls.app.db.granted_ms: [100, 60]}
  reserve-before-the-share:
    set: {services.app.budget: 1s, services.app.steps.db: {call: db, budget: 50%, reserve: 200ms}}
    expect: {calls.app.db.granted_ms: [400]}
  reserve-leaves-the-calls-own-budget:
    set: {services.app.steps.db: {call: db, budget: 300ms, reserve: 200ms}}
    expect: {calls.app.db.granted_ms: [300]}
  reserve-takes-everything:
    set: {services.app.budget: 100ms, services.app.steps.db.reserve: 150ms, faults: []}
    expect: {outcome: failed, elapsed_ms: 0, calls.app.db.attempts: 0}
  fallback-gets-the-reserve:
    set:
      services.app.budget: 200ms
      services.app.steps.db: {call: db, reserve: 40ms, fallback: {label: cached, steps: [{call: cache}]}}
      services.cache: {steps: [{work: 1ms}]}
    expect: {outcome: degraded, elapsed_ms: 163, calls.app.cache.granted_ms: [40]}
  reserve-is-no-budget:
    about: Attempts at 100 and 200 ms are inside the reserve, and inside the handler's budget too.
    set:
      services.app.budget: 1s
      services.app.steps.db: {call: db, timeout: 100ms, attempts: 3, reserve: 950ms, clamp: false, budget_check: never}
      invariants: {timeout_fits_budget: true}
    expect: {elapsed_ms: 300, invariants.no_attempt_at_zero_budget: held, invariants.timeout_fits_budget: held}

  unclamped:
    set: {services.app.steps.db.budget: 150ms, services.app.steps.db.clamp: false}
    expect: {elapsed_ms: 200, calls.app.db.granted_ms: [100, 100], violations: [within_budget]}
  unclamped-with-no-timeout:
    set: {services.app.steps.db: {call: db, budget: 150ms, clamp: false}}
    expect: {outcome: unanswered, calls.app.db.granted_ms: [null], violations: [always_answers, within_budget]}
  floor-raises-a-grant:
    set: {services.app.steps.db.budget: 210ms, services.app.steps.db.floor: 30ms}
    expect: {elapsed_ms: 230, calls.app.db.granted_ms: [100, 100, 30], violations: [within_budget]}
  floor-raises-the-timeout:
    set: {services.app.steps.db.floor: 120ms}
    expect: {calls.app.db.granted_ms: [120, 120, 120]}
  floor-raises-the-calls-budget:
    about: The 1% is 10 ms, which has no room for the 20 ms wait; the floor's 50 ms has.
    set:
      services.app.budget: 1s
      services.app.steps.db: {call: db, budget: 1%, floor: 50ms, attempts: 2, backoff: 20ms}
      faults: [{kind: refuse, at: db, nth: 1}]
    expect: {outcome: success, elapsed_ms: 34, calls.app.db.granted_ms: [50, 50]}
  floor-starts-nothing-at-zero:
    set: {services.app.steps.db.budget: 200ms, services.app.steps.db.floor: 30ms}
    expect: {elapsed_ms: 200, calls.app.db.attempts: 2}
  first-remaining-serves-every-grant:
    set: {services.app.steps.db.budget: 80ms, services.app.steps.db.recalculate: false, services.app.steps.db.backoff: 79ms}
    expect:
      calls.app.db.started_ms: [0, 159, 318]
      calls.app.db.granted_ms: [80, 80, 80]
      violations: [no_attempt_at_zero_budget, within_budget]
  first-remaining-serves-every-check:
    set: {services.app.steps.db.budget: 80ms, services.app.steps.db.recalculate: false, services.app.steps.db.backoff: 80ms}
    expect: {elapsed_ms: 80, calls.app.db.attempts: 1}
  checked-before-the-wait:
    set: {services.app.steps.db.budget: 250ms, services.app.steps.db.backoff: 200ms, services.app.steps.db.budget_check: before_wait}
    expect:
      calls.app.db.started_ms: [0, 300]
      calls.app.db.granted_ms: [100, 0]
      elapsed_ms: 300
      violations: [no_attempt_at_zero_budget, within_budget]
  before-wait-skips-the-first-check:
    set: {services.app: {budget: 50ms, steps: [{work: 50ms}, {call: db, attempts: 3, budget_check: before_wait}]}, faults: []}
    expect:
      calls.app.db.granted_ms: [0]
      calls.app.db.results: [timeout]
      services.db.executions: 1
      elapsed_ms: 50
      violations: [no_attempt_at_zero_budget]
  never-checked:
    set: {services.app.steps.db.budget: 100ms, services.app.steps.db.backoff: 10ms, services.app.steps.db.budget_check: never}
    expect: {calls.app.db.started_ms: [0, 110, 120], calls.app.db.used_ms: [100, 0, 0], violations: [no_attempt_at_zero_budget, within_budget]}
  zero-sets-no-timer-and-carries-no-deadline:
    set:
      services.app: {budget: 50ms, steps: [{work: 50ms}, {call: db, timeout: 5ms, budget_check: never, zero_timeout: infinite, propagate: true}]}
      services.db.abort_on: [deadline]
      faults: []
    expect: {outcome: success, elapsed_ms: 62, calls.app.db.granted_ms: [null], violations: [no_attempt_at_zero_budget, within_budget]}

  deadline-is-arrival-plus-grant:
    about: The request takes 21 ms, and db still believes in the whole 100 ms, less its 10 ms of work.
    set:
      services.app.steps.db: {call: db, timeout: 100ms, propagate: true}
      services.db.steps: [{work: 10ms}, {call: disk}]
      services.disk: {}
      faults: [{kind: delay_request, at: db, by: 20ms}]
    expect: {calls.db.disk.granted_ms: [90], calls.db.disk.started_ms: [31]}
  own-budget-is-earlier-than-the-carried-one:
    set:
      services.app.steps.db.propagate: true
      services.db: {budget: 40ms, steps: [{call: disk}]}
      services.disk: {}
      faults: []
    expect: {calls.db.disk.granted_ms: [40]}
  deadline-does-not-travel-by-itself:
    set: {services.db.steps: [{call: disk}], services.disk: {}, faults: []}
    expect: {calls.db.disk.granted_ms: [null]}
