name: aborts
about: The caller leaves at 100 ms. db works from 1 to 301 ms unless something stops it.
latency: 1ms
services:
  app:
    steps: [{call: db, timeout: 100ms}]
  db:
    steps: [{work: 300ms}, {commit: row}]
expect: {outcome: unknown, services.db.work_ms: 300, effects.row.standing: 1}
variants:
  deadline-alone-stops-nothing:
    set: {services.app.steps.db.propagate: true}
    expect: {effects.row.standing: 1, invariants.within_budget: not_exercised}
  budget-alone-stops-nothing:
    set: {services.db.budget: 50ms}
    expect: {services.db.work_ms: 300, violations: [within_budget]}
  carried-deadline:
    set: {services.app.steps.db.propagate: true, services.db.abort_on: [deadline]}
    expect: {outcome: unknown, services.db.work_ms: 100, effects.row.committed: 0}
  own-budget-and-a-reply:
    set: {services.db.budget: 50ms, services.db.abort_on: [deadline]}
    expect: {outcome: failed, elapsed_ms: 52, calls.app.db.results: [failed], invariants.within_budget: held}
  deadline-beats-the-end-of-work:
    set: {services.db: {budget: 50ms, abort_on: [deadline], steps: [{work: 50ms}, {commit: row}]}}
    expect: {outcome: failed, effects.row.committed: 0}
  unknown-after-a-commit:
    set: {services.db: {budget: 50ms, abort_on: [deadline], steps: [{commit: row}, {work: 300ms}]}}
    expect: {elapsed_ms: 52, calls.app.db.results: [unknown]}
  unknown-after-a-skipped-commit:
    set:
      services.app.steps.db: {call: db, attempts: 2, key: per_call}
      services.db: {dedupe: true, budget: 50ms, abort_on: [deadline], steps: [{commit: row}, {work: 300ms}]}
    expect: {calls.app.db.results: [unknown, unknown], effects.row.committed: 1}
  unknown-after-starting-a-write:
    set:
      services.db: {budget: 50ms, abort_on: [deadline], steps: [{call: disk}, {work: 300ms}]}
      services.disk: {steps: [{commit: row}]}
    expect: {elapsed_ms: 52, calls.app.db.results: [unknown]}
  failed-after-a-read:
    set:
      services.db: {budget: 50ms, abort_on: [deadline], steps: [{call: disk}, {commit: row}]}
      services.disk: {steps: [{work: 1s}]}
    expect: {outcome: failed, elapsed_ms: 52, calls.db.disk.results: [abandoned], calls.db.disk.used_ms: [50]}
  aborted-runs-no-fallback:
    set: {services.app: {budget: 50ms, abort_on: [deadline], steps: [{call: db, fallback: {label: later}}]}}
    expect: {outcome: unknown, elapsed_ms: 50, invariants.degraded_is_labelled: not_exercised}
  aborted-in-a-hang:
    set: {services.db.budget: 50ms, services.db.abort_on: [deadline], faults: [{kind: hang, at: db}]}
    expect: {outcome: failed, elapsed_ms: 52, services.db.executions: 0}
  expired-on-arrival:
    set:
      services.app: {budget: 5ms, steps: [{work: 5ms}, {call: db, budget_check: never, propagate: true}]}
      services.db: {abort_on: [deadline], steps: [{commit: row}]}
    expect: {services.db.requests: 1, services.db.executions: 0, violations: [no_attempt_at_zero_budget]}

  cancelled:
    set: {services.app.steps.db.cancel: true, services.db.abort_on: [cancel]}
    expect: {services.db.work_ms: 100, effects.row.committed: 0}
  deadline-is-not-cancel:
    set: {services.app.steps.db.cancel: true, services.db.abort_on: [deadline]}
    expect: {services.db.work_ms: 300}
  cancel-is-not-deadline:
    set: {services.app.steps.db.propagate: true, services.db.abort_on: [cancel]}
    expect: {services.db.work_ms: 300}
  cancellation-overtakes-its-request:
    set: {services.app.steps.db.cancel: true, services.db.abort_on: [cancel], faults: [{kind: delay_request, at: db, by: 150ms}]}
    expect: {services.db.work_ms: 300, effects.row.standing: 1}
  cancellation-misses-the-copy:
    set: {services.app.steps.db.cancel: true, services.db.abort_on: [cancel], faults: [{kind: duplicate_request, at: db}]}
    expect: {services.db.work_ms: 400, effects.row.standing: 1}
  partition-takes-the-cancellation:
    set:
      services.app.steps.db.cancel: true
      services.db.abort_on: [cancel]
      faults: [{kind: partition, at: db, during: [90ms, 110ms]}]
    expect: {services.db.work_ms: 300, faults.0.fired: 1}
  an-answer-is-not-giving-up:
    set:
      services.app.steps.db.cancel: true
      invariants: {no_orphan_work: true}
      faults: [{kind: error, at: db}]
    expect: {invariants.no_orphan_work: not_exercised}
  cancellation-is-passed-on:
    set:
      services.app.steps.db.cancel: true
      services.db: {abort_on: [cancel], steps: [{call: disk, cancel: true}]}
      services.disk: {abort_on: [cancel], steps: [{work: 1s}]}
    expect: {calls.db.disk.results: [abandoned], services.disk.work_ms: 100}
  cancellation-goes-before-the-retry:
    set:
      services.app.steps.db: {call: db, timeout: 100ms, attempts: 2, cancel: true}
      services.db: {workers: 1, queue: 0, abort_on: [cancel], steps: [{work: {sequence: [300ms, 10ms]}}]}
    expect: {calls.app.db.results: [timeout, ok], elapsed_ms: 112}

  killed-without-a-reply:
    set: {services.db.kill_after: 50ms}
    expect: {calls.app.db.results: [timeout], services.db.work_ms: 50, effects.row.committed: 0}
  kill-beats-the-deadline:
    set: {services.db.kill_after: 50ms, services.db.budget: 50ms, services.db.abort_on: [deadline]}
    expect: {calls.app.db.results: [timeout], invariants.within_budget: held}
  killed-is-not-judged:
    set: {services.db.kill_after: 50ms, services.db.budget: 20ms}
    expect: {invariants.within_budget: held}
  killed-caller-cancels-nothing:
    set: {services.app.kill_after: 50ms, services.app.steps.db.cancel: true, services.db.abort_on: [cancel]}
    expect:
      outcome: unanswered
      calls.app.db.results: [abandoned]
      calls.app.db.used_ms: [50]
      services.db.work_ms: 300
      violations: [always_answers]
