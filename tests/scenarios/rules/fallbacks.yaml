name: fallbacks
about: A write is refused after 2 ms, and 5 ms of other work takes its place.
latency: 1ms
services:
  app:
    steps:
      - {call: db, timeout: 100ms, fallback: {label: later, steps: [{work: 5ms}]}}
      - work: 20ms
  db:
    steps: [{work: 10ms}, {commit: row}]
faults:
  - {kind: refuse, at: db}
expect: {outcome: degraded, elapsed_ms: 27, success_rate: 0, success_latency_ms.mean: null, invariants.degraded_is_labelled: held}
variants:
  not-needed:
    set: {faults: []}
    expect: {outcome: success, elapsed_ms: 32, invariants.degraded_is_labelled: not_exercised}
  runs-on-unknown-too:
    set: {faults.0.kind: drop_response}
    expect: {outcome: degraded, elapsed_ms: 125}
  only-on-failed:
    set: {services.app.steps.db.fallback.when: [failed], faults.0.kind: drop_response}
    expect: {outcome: unknown, elapsed_ms: 100}
  only-on-unknown:
    set: {services.app.steps.db.fallback.when: [unknown]}
    expect: {outcome: failed, elapsed_ms: 2}
  doubt-is-dropped-first:
    set: {services.app.steps.db.fallback.when: [failed], services.app.steps.db.on_unknown: fail, faults.0.kind: drop_response}
    expect: {outcome: degraded, elapsed_ms: 125}
  both-fail:
    set: {services.app.steps.db.fallback.steps: [{fail: true}]}
    expect: {outcome: failed, elapsed_ms: 2, invariants.degraded_is_labelled: held}
  failure-keeps-the-calls-doubt:
    set: {services.app.steps.db.fallback.steps: [{fail: true}], faults.0.kind: error}
    expect: {outcome: unknown, elapsed_ms: 2}
  fallback-adds-its-own-doubt:
    set:
      services.app.steps.db.fallback.steps: [{call: db}]
      faults: [{kind: refuse, at: db, nth: 1}, {kind: error, at: db, nth: 2}]
    expect: {outcome: unknown, elapsed_ms: 4}
  later-failure-is-plain-failure:
    set: {services.app.steps.1: {fail: true}, services.app.steps.db.fallback.silent: true}
    expect: {outcome: failed, invariants.degraded_is_labelled: held}
  outside-the-calls-budget:
    set: {services.app.steps.db.budget: 100ms, faults.0.kind: drop_request}
    expect: {elapsed_ms: 125, invariants.within_budget: held}
  its-calls-are-outside-the-calls-budget:
    set:
      services.app.steps.db.budget: 100ms
      services.app.steps.db.fallback.steps: [{name: again, call: db}]
      faults: [{kind: drop_request, at: db, nth: 1}]
    expect: {elapsed_ms: 132, calls.app.again.granted_ms: [null], invariants.no_attempt_at_zero_budget: held}
  label-travels-up:
    set:
      services.app.steps: [{call: api, attempts: 3}, {work: 20ms}]
      services.api: {steps: [{call: db, fallback: {label: later}}]}
    expect: {outcome: degraded, elapsed_ms: 24, calls.app.api.results: [ok]}
  silence-travels-up:
    set:
      services.app.steps: [{call: api}]
      services.api: {steps: [{call: db, fallback: {silent: true}}]}
    expect: {outcome: success, operations.success: 1, success_rate: 0, violations: [degraded_is_labelled, honest_outcome]}
  one-label-covers-a-silent-one:
    set: {services.app.steps.1: {call: db, fallback: {silent: true}}}
    expect: {outcome: degraded, invariants.degraded_is_labelled: held}
  silent-answer-that-was-lost:
    about: The answer that hid a fallback never arrives, and the second one is whole.
    set:
      services.app.steps: [{call: api, timeout: 100ms, attempts: 2}]
      services.api: {steps: [{call: db, fallback: {silent: true}}]}
      faults: [{kind: refuse, at: db, nth: 1}, {kind: drop_response, at: api, nth: 1}]
    expect: {outcome: success, elapsed_ms: 114, success_rate: 1, invariants.degraded_is_labelled: held}
  stored-reply-keeps-its-label:
    set:
      services.app.steps: [{call: api, timeout: 100ms, attempts: 2, key: per_call}]
      services.api: {dedupe: true, steps: [{call: db, fallback: {label: later}}]}
      faults: [{kind: refuse, at: db, nth: 1}, {kind: drop_response, at: api, nth: 1}]
    expect: {outcome: degraded, elapsed_ms: 102}
  stored-reply-keeps-its-silence:
    set:
      services.app.steps: [{call: api, timeout: 100ms, attempts: 2, key: per_call}]
      services.api: {dedupe: true, steps: [{call: db, fallback: {silent: true}}]}
      services.db.steps: [{work: 10ms}]
      faults: [{kind: refuse, at: db, nth: 1}, {kind: drop_response, at: api, nth: 1}]
    expect: {outcome: success, elapsed_ms: 102, violations: [degraded_is_labelled]}
