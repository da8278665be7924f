name: crashes
about: db plans from 1 to 11 ms and commits. The crash comes there, before the 20 ms of reporting.
latency: 1ms
services:
  app:
    steps: [{call: db, timeout: 500ms}]
  db:
    steps: [{name: plan, work: 10ms}, {name: write, commit: row}, {name: report, work: 20ms}]
faults:
  - {kind: crash, at: db, nth: 1}
expect: {outcome: unknown, elapsed_ms: 12, calls.app.db.results: [reset], effects.row.standing: 1, services.db.work_ms: 10}
variants:
  after-a-named-step:
    set: {faults.0.after: plan}
    expect: {elapsed_ms: 12, effects.row.committed: 0}
  after-the-last-step:
    set: {faults.0.after: 2}
    expect: {elapsed_ms: 32, calls.app.db.results: [reset]}
  after-all-repeats:
    set: {faults.0.after: write, services.db.steps.write.repeat: 3}
    expect: {effects.row.standing: 3}
  first-commit-of-a-repeat:
    set: {services.db.steps.write.repeat: 3}
    expect: {effects.row.standing: 1}
  after-a-step-that-failed:
    set: {faults.0.after: 0, services.db.steps.plan: {fail: true}}
    expect: {elapsed_ms: 2, calls.app.db.results: [reset]}
  not-after-an-aborted-step:
    set: {faults.0.after: plan, services.db.budget: 5ms, services.db.abort_on: [deadline]}
    expect: {elapsed_ms: 7, calls.app.db.results: [failed], faults.0.fired: 1}
  not-after-a-step-never-reached:
    set: {faults.0.after: report, services.db.steps.plan: {fail: true}}
    expect: {calls.app.db.results: [failed]}
  no-commit-so-before-the-reply:
    set: {services.db.steps.write: {work: 5ms}}
    expect: {outcome: failed, elapsed_ms: 37, calls.app.db.results: [reset]}
  commit-never-reached:
    set: {services.db.steps.plan: {fail: true}}
    expect: {elapsed_ms: 2, calls.app.db.results: [reset]}
  commit-in-a-parallel:
    set: {services.db.steps.write: {parallel: [{work: 5ms}, {commit: row}, {commit: index}]}}
    expect: {elapsed_ms: 12, effects.row.standing: 1, effects.index.standing: 0}
  commit-in-a-fallback:
    set:
      services.db.steps.write: {call: disk, fallback: {label: queued, steps: [{commit: outbox}]}}
      services.disk: {steps: [{fail: true}]}
    expect: {elapsed_ms: 14, effects.outbox.standing: 1}
  commit-below-is-not-its-own:
    set: {services.db.steps.write: {call: disk}, services.disk: {steps: [{commit: row}]}}
    expect: {elapsed_ms: 34, calls.app.db.results: [reset]}
  at-a-skipped-commit:
    set: {services.app.steps.db.attempts: 3, services.app.steps.db.key: per_call, services.db.dedupe: true, faults.0.nth: [1, 2]}
    expect: {calls.app.db.used_ms: [12, 12, 32], effects.row.committed: 1}
  at-a-replayed-reply:
    set:
      services.app.steps.db.attempts: 3
      services.app.steps.db.key: per_call
      services.db.dedupe: true
      faults: [{kind: reset, at: db, nth: 1}, {kind: crash, at: db, nth: 2}]
    expect: {calls.app.db.results: [reset, reset, ok], elapsed_ms: 36}
  refuses-while-down:
    about: It is down from 11 to 16.5 ms, and requests come at 13, 15 and 17 ms.
    set: {services.app.steps.db.attempts: 9, faults.0.after: plan, faults.0.down: 5500us}
    expect: {calls.app.db.results: [reset, refused, refused, ok], elapsed_ms: 48, services.db.requests: 2}
  during-alone:
    set: {services.app.steps.db.attempts: 3, services.app.steps.db.backoff: 50ms, faults: [{kind: crash, at: db, during: [5ms, 100ms]}]}
    expect: {calls.app.db.results: [reset, refused, ok], calls.app.db.started_ms: [0, 56, 108], services.db.work_ms: 34, faults.0.fired: 1}
  up-again-at-the-end-of-during:
    set: {faults: [{kind: crash, at: db, during: [0, 1ms]}]}
    expect: {outcome: success}
  down-from-the-start-of-during:
    set: {faults: [{kind: crash, at: db, during: [1ms, 2ms]}]}
    expect: {outcome: failed, calls.app.db.results: [refused]}
  fires-with-nothing-to-hit:
    set: {faults: [{kind: crash, at: db, during: [1h, 2h]}]}
    expect: {outcome: success, faults.0.fired: 1}
  during-with-nth-picks-a-request:
    set: {faults.0.during: [0, 1s], services.app.steps.db.attempts: 2, faults.0.after: plan}
    expect: {calls.app.db.results: [reset, ok], elapsed_ms: 44}
  takes-its-neighbours:
    set:
      services.app.steps: [{parallel: [{call: db, copies: 3}]}]
      services.db.replicas: 2
      services.db.steps.plan.work: {sequence: [10ms, 50ms]}
    expect: {calls.app.db.results: [reset, ok, reset], calls.app.db.used_ms: [12, 72, 12], effects.row.standing: 2}
  takes-other-operations:
    set: {workload: {rate: 250/s, arrivals: even, operations: 4}}
    expect: {operations.unknown: 3, operations.success: 1, effects.row.standing: 2}
  reply-already-sent-survives:
    set: {faults: [{kind: delay_response, at: db, by: 50ms}, {kind: crash, at: db, during: [40ms, 1s]}]}
    expect: {outcome: success, elapsed_ms: 82}
  its-calls-go-on-uncancelled:
    set:
      services.db.steps: [{call: disk, cancel: true, budget: 10ms, clamp: false}]
      services.disk: {abort_on: [cancel], steps: [{work: 100ms}, {commit: row}]}
      faults: [{kind: crash, at: db, during: [20ms, 30ms]}]
    expect: {elapsed_ms: 21, calls.db.disk.results: [abandoned], effects.row.standing: 1, invariants.within_budget: held}
