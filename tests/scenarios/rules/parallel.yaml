name: parallel
about: Branches side by side. A call to fast takes 12 ms and one to slow 52 ms.
latency: 1ms
services:
  app:
    steps: [{parallel: [{call: fast}, {call: slow}]}]
  fast:
    steps: [{work: 10ms}]
  slow:
    steps: [{work: 50ms}]
expect: {outcome: success, elapsed_ms: 52, calls.app.slow.started_ms: [0]}
variants:
  first-is-enough:
    set: {services.app.steps.0.need: 1}
    expect: {elapsed_ms: 12, calls.app.slow.results: [abandoned], calls.app.slow.used_ms: [12], services.slow.work_ms: 50}
  loser-is-cancelled:
    set: {services.app.steps.0.need: 1, services.app.steps.0.parallel.1.cancel: true, services.slow.abort_on: [cancel]}
    expect: {elapsed_ms: 12, services.slow.work_ms: 12}
  loser-stops-retrying:
    set:
      services.app.steps.0: {need: 1, parallel: [{call: fast}, {call: slow, attempts: 9, backoff: 5ms}]}
      faults: [{kind: refuse, at: slow}]
    expect: {elapsed_ms: 12, calls.app.slow.started_ms: [0, 7]}
  losing-work-stops:
    set: {services.app.steps.0: {need: 1, parallel: [{work: 10ms}, {work: 30ms}]}}
    expect: {elapsed_ms: 10, services.app.work_ms: 20}
  need-counts-copies:
    set: {services.app.steps.0: {need: 3, parallel: [{call: fast, copies: 3}, {call: slow}]}}
    expect: {elapsed_ms: 12, calls.app.fast.results: [ok, ok, ok], calls.app.slow.results: [abandoned]}
  a-failure-does-not-count:
    set: {services.app.steps.0.need: 1, faults: [{kind: fail, at: fast}]}
    expect: {outcome: success, elapsed_ms: 52}
  waits-for-all-although-it-cannot-win:
    set: {faults: [{kind: fail, at: fast}]}
    expect: {outcome: failed, elapsed_ms: 52, calls.app.slow.results: [ok]}
  one-doubt-makes-it-unknown:
    set: {services.fast.steps: [{commit: row}], faults: [{kind: reset, at: fast}, {kind: fail, at: slow}]}
    expect: {outcome: unknown, elapsed_ms: 2}
  all-start-before-any-is-counted:
    set: {services.app.steps.0: {need: 1, parallel: [{commit: note}, {call: slow}]}}
    expect: {elapsed_ms: 0, calls.app.slow.results: [abandoned], services.slow.executions: 1}
  start-in-the-order-written:
    set:
      services.app.steps.0.parallel: [{name: one, call: fast}, {name: two, call: fast}]
      faults: [{kind: refuse, at: fast, nth: 1}]
    expect: {calls.app.one.results: [refused], calls.app.two.results: [ok]}
  loser-runs-no-fallback-or-lookup:
    set:
      services.app.steps.0.need: 1
      services.app.steps.0.parallel.1:
        call: slow
        key: per_call
        reconcile: {budget: 1s}
        fallback: {label: queued, steps: [{commit: outbox}]}
      services.slow.steps: [{work: 50ms}, {commit: row}]
    expect:
      outcome: success
      confirmed: null
      services.slow.requests: 1
      effects.outbox.committed: 0
      invariants.recovery_is_bounded: not_exercised
      invariants.degraded_is_labelled: not_exercised
  degraded-branch-counts-and-shows:
    set: {services.app.steps.0.parallel.0.fallback: {label: cached}, faults: [{kind: fail, at: fast}]}
    expect: {outcome: degraded, elapsed_ms: 52}
  repeats-inside-and-outside:
    set: {services.app.steps.0: {repeat: 2, parallel: [{call: fast, repeat: 2, copies: 2}]}}
    expect: {elapsed_ms: 48, calls.app.fast.started_ms: [0, 0, 12, 12, 24, 24, 36, 36]}
  nested-loser-is-given-up-whole:
    set: {services.app.steps.0: {need: 1, parallel: [{work: 20ms}, {parallel: [{call: fast}, {call: slow}]}]}}
    expect: {elapsed_ms: 20, calls.app.fast.results: [ok], calls.app.slow.results: [abandoned]}
  next-step-does-not-wait-for-the-loser:
    set: {services.app.steps: [{need: 1, parallel: [{call: fast}, {call: slow}]}, {work: 100ms}]}
    expect: {outcome: success, elapsed_ms: 112}
