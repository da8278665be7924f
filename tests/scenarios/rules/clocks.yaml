name: clocks
about: The wall clock goes forward 200 ms during the first 100 ms of a one-second budget.
services:
  app:
    budget: 1s
    clock: wall
    steps: [{work: 100ms}, {call: db}]
  db:
    steps: [{work: 1h}]
faults:
  - {kind: clock_jump, at: app, time: 50ms, by: 200ms}
expect: {calls.app.db.granted_ms: [700], elapsed_ms: 800, faults.0.fired: 1}
variants:
  jumps-add-up:
    set: {faults: [{kind: clock_jump, at: app, time: 50ms, by: 200ms}, {kind: clock_jump, at: app, time: 60ms, by: -50ms}]}
    expect: {calls.app.db.granted_ms: [750]}
  past-the-deadline:
    set: {faults.0.by: 1h}
    expect: {outcome: failed, elapsed_ms: 100, calls.app.db.attempts: 0}
  timer-is-not-moved:
    set: {faults.0.time: 150ms}
    expect: {calls.app.db.granted_ms: [900], elapsed_ms: 1000}
  deadline-timer-is-not-moved:
    set: {services.app.abort_on: [deadline], faults.0.by: -1h}
    expect: {outcome: failed, elapsed_ms: 1000, calls.app.db.results: [abandoned]}
  another-services-clock:
    set: {services.db.clock: wall, faults.0.at: db}
    expect: {calls.app.db.granted_ms: [900]}
  jump-before-the-budget-began:
    set: {services.app.budget: null, services.app.steps.db.budget: 300ms}
    expect: {calls.app.db.granted_ms: [300]}
  calls-budget-is-moved-too:
    set: {services.app: {clock: wall, steps: [{call: db, budget: 500ms, timeout: 200ms, attempts: 9}]}}
    expect: {calls.app.db.granted_ms: [200, 100]}
  guard-reads-the-wall-clock:
    set: {services.app.steps.1: {guard: 700ms}}
    expect: {outcome: failed}
  invariants-use-true-time:
    set:
      services.app.steps: [{work: 1s}, {call: db}]
      faults.0.by: -200ms
    expect: {calls.app.db.granted_ms: [200], violations: [no_attempt_at_zero_budget, within_budget]}
