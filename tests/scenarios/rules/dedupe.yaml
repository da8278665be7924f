name: dedupe
about: The row is made and the reply stored at 11 ms. The reply is lost, and the retry arrives at 101 ms.
latency: 1ms
services:
  app:
    steps: [{call: db, timeout: 100ms, attempts: 2, key: per_call}]
  db:
    dedupe: {}
    steps: [{work: 10ms}, {commit: row}]
faults:
  - {kind: drop_response, at: db, nth: 1}
expect: {elapsed_ms: 102, services.db.executions: 1, services.db.deduplicated: 1, effects.row.standing: 1}
variants:
  just-alive:
    set: {services.db.dedupe.ttl: 91ms}
    expect: {elapsed_ms: 102, effects.row.standing: 1}
  just-expired:
    set: {services.db.dedupe.ttl: 90ms}
    expect: {elapsed_ms: 112, effects.row.standing: 2, violations: [no_duplicate_effects]}
  replay-does-not-renew:
    set: {services.db.dedupe.ttl: 150ms, services.app.steps.db.attempts: 3, faults.0.nth: [1, 2]}
    expect: {elapsed_ms: 212, services.db.deduplicated: 1, effects.row.standing: 2, violations: [no_duplicate_effects]}
  each-record-has-its-own-age:
    about: The commit's record, from 1 ms, has expired at 101 ms. The reply, from 51 ms, has not.
    set: {services.db.dedupe.ttl: 60ms, services.db.steps: [{commit: row}, {work: 50ms}]}
    expect: {elapsed_ms: 102, effects.row.standing: 1}
  stored-reply-is-not-replaced:
    about: >-
      Handlers store at 121 and 181 ms. The first record ends at 191 ms, so the request at 201 ms runs,
      although the second would have lasted.
    set:
      services.app.steps.db.attempts: 3
      services.db: {dedupe: {in_flight: run, ttl: 70ms}, steps: [{work: {sequence: [120ms, 80ms, 5ms]}}]}
      faults.0.nth: [1, 2]
    expect: {elapsed_ms: 207, services.db.executions: 3, services.db.deduplicated: 0}
  waits-for-the-first:
    set: {services.db.steps.0.work: 150ms}
    expect: {elapsed_ms: 152, services.db.executions: 1, services.db.deduplicated: 1}
  waiter-runs-after-a-failure:
    set: {services.db.steps: [{work: {sequence: [150ms, 10ms]}}, {fail: true}]}
    expect: {elapsed_ms: 162, services.db.executions: 2, calls.app.db.results: [timeout, failed]}
  waiters-run-one-at-a-time:
    about: The first fails at 251 ms. The second runs until 261 ms, and only then the third.
    set: {services.app.steps.db.attempts: 3, services.db.steps: [{work: {sequence: [250ms, 10ms]}}, {fail: true}]}
    expect: {elapsed_ms: 272, services.db.executions: 3}
  waiter-runs-after-a-kill:
    set: {services.db.kill_after: 120ms, services.db.steps.0.work: {sequence: [1s, 10ms]}}
    expect: {outcome: success, elapsed_ms: 132, services.db.executions: 2}
  waiter-keeps-its-worker:
    set:
      services.app.steps.db.attempts: 3
      services.db.workers: 2
      services.db.queue: 0
      services.db.steps.0.work: 1s
    expect: {outcome: unknown, calls.app.db.results: [timeout, timeout, rejected]}
  waiter-can-be-aborted:
    set:
      services.db: {dedupe: true, abort_on: [deadline], steps: [{work: 10ms}, {commit: row}]}
      services.app.steps.db: {call: db, hedge: 5ms, attempts: 2, key: per_call, budget: 8ms, propagate: true}
      faults: []
    expect: {outcome: unknown, elapsed_ms: 8, effects.row.committed: 0, services.db.work_ms: 8}
  conflict-is-uncertain:
    set: {services.db.dedupe.in_flight: reject, services.db.steps.0.work: 150ms}
    expect: {outcome: unknown, calls.app.db.results: [timeout, conflict], services.db.rejected: 0, services.db.executions: 1}
  dedupe-needs-a-worker:
    about: The retry queues behind the first handler, so it finds a stored reply and no conflict.
    set: {services.db.dedupe.in_flight: reject, services.db.steps.0.work: 150ms, services.db.workers: 1}
    expect: {outcome: success, elapsed_ms: 152}
  replay-comes-before-a-hang:
    set: {faults: [{kind: drop_response, at: db, nth: 1}, {kind: hang, at: db, nth: 2}]}
    expect: {outcome: success, elapsed_ms: 102, faults.1.fired: 1}
  hung-handler-holds-the-key:
    set: {faults: [{kind: hang, at: db, nth: 1, for: 150ms}]}
    expect: {elapsed_ms: 162, services.db.executions: 1}
  recorded-commit-is-skipped:
    set: {services.db.steps: [{commit: row}, {work: 10ms}, {fail: true}], faults: []}
    expect: {outcome: failed, services.db.executions: 2, effects.row.committed: 1, violations: [honest_outcome]}
  each-repeat-has-its-own-record:
    set: {services.db.steps: [{commit: row, repeat: 3}], faults.0.kind: crash}
    expect: {outcome: success, effects.row.ids: [1, 2, 3], elapsed_ms: 4}
  only-the-reply-is-stored:
    set: {services.db.dedupe.atomic: false}
    expect: {elapsed_ms: 102, effects.row.standing: 1}
  crash-stores-no-reply:
    set: {services.db.dedupe.atomic: false, faults.0.kind: crash}
    expect: {elapsed_ms: 24, effects.row.standing: 2, violations: [no_duplicate_effects]}
  records-survive-a-crash:
    set: {faults: [{kind: drop_response, at: db, nth: 1}, {kind: crash, at: db, during: [50ms, 60ms]}]}
    expect: {elapsed_ms: 102, services.db.deduplicated: 1}
  reset-reply-is-stored:
    set: {faults.0.kind: reset}
    expect: {elapsed_ms: 14, services.db.deduplicated: 1}
  fault-answer-is-not-stored:
    set: {services.db.dedupe.errors: replay, faults.0.kind: fail}
    expect: {outcome: success, elapsed_ms: 14}
  unknown-is-replayed:
    set:
      services.db: {dedupe: {errors: replay}, steps: [{call: disk}]}
      services.disk: {steps: [{commit: row}]}
      faults: [{kind: error, at: disk, nth: 1}]
    expect: {calls.app.db.results: [unknown, unknown], services.disk.requests: 1, elapsed_ms: 6}
  shared-between-replicas:
    set: {services.db.replicas: 2}
    expect: {effects.row.standing: 1}
  own-replica-remembers:
    set: {services.db.replicas: 2, services.db.dedupe.scope: replica, services.app.steps.db.attempts: 3, faults.0.nth: [1, 2]}
    expect: {elapsed_ms: 202, services.db.deduplicated: 1, effects.row.standing: 2, violations: [no_duplicate_effects]}
  other-replica-sees-no-conflict:
    set:
      services.db: {replicas: 2, dedupe: {scope: replica, in_flight: reject}, steps: [{work: {sequence: [150ms, 10ms]}}]}
    expect: {calls.app.db.results: [timeout, ok], elapsed_ms: 112}
