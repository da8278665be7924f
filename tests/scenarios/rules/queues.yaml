name: queues
about: Three requests arrive at 1 ms, and one worker takes 10 ms for each.
latency: 1ms
services:
  app:
    steps: [{parallel: [{call: db, copies: 3}]}]
  db:
    workers: 1
    steps: [{work: 10ms}]
expect: {calls.app.db.used_ms: [12, 22, 32]}
variants:
  two-workers:
    set: {services.db.workers: 2}
    expect: {calls.app.db.used_ms: [12, 12, 22]}
  newest-first:
    set: {services.db.queue_order: lifo}
    expect: {calls.app.db.used_ms: [12, 32, 22]}
  full-queue:
    set: {services.db.queue: 1}
    expect: {calls.app.db.results: [ok, ok, rejected], calls.app.db.used_ms: [12, 22, 2], services.db.requests: 3, services.db.rejected: 1}
  full-lifo-queue-turns-the-newcomer-away:
    set: {services.db.queue: 1, services.db.queue_order: lifo}
    expect: {calls.app.db.results: [ok, ok, rejected]}
  worker-is-held-through-calls:
    set: {services.db.steps: [{call: disk}], services.disk: {steps: [{work: 3ms}]}}
    expect: {calls.db.disk.started_ms: [1, 6, 11]}
  worker-is-held-through-a-hang:
    set: {faults: [{kind: hang, at: db, nth: 1, for: 100ms}]}
    expect: {calls.app.db.used_ms: [112, 122, 132]}
  endpoints-share-the-workers:
    set:
      services.app.steps: [{parallel: [{call: db/read}, {call: db/scan}]}]
      services.db: {workers: 1, endpoints: {read: {steps: [{work: 10ms}]}, scan: {steps: [{work: 30ms}]}}}
    expect: {elapsed_ms: 42}
  queueing-spends-the-budget:
    set: {services.db.budget: 25ms}
    expect: {outcome: success, violations: [within_budget]}
  aborted-in-the-queue:
    set: {services.db.budget: 15ms, services.db.abort_on: [deadline]}
    expect: {calls.app.db.results: [ok, failed, failed], calls.app.db.used_ms: [12, 17, 17], services.db.executions: 2, services.db.work_ms: 15}
  killed-in-the-queue:
    set: {services.db.kill_after: 15ms, services.app.steps.0.parallel.0.timeout: 50ms}
    expect: {calls.app.db.results: [ok, timeout, timeout], services.db.executions: 2}
  cancelled-request-frees-its-place:
    about: The second request leaves the queue at 4 ms, and the third takes its place at 6 ms.
    set:
      services.app.steps.0.parallel:
        - {name: one, call: db}
        - {name: two, call: db, timeout: 3ms, cancel: true}
        - {name: three, call: db, attempts: 2, backoff: 3ms}
      services.db.queue: 1
      services.db.abort_on: [cancel]
    expect: {calls.app.three.results: [rejected, ok], elapsed_ms: 22, services.db.executions: 2}
  fault-answers-without-queueing:
    set: {faults: [{kind: error, at: db, nth: 3}]}
    expect: {calls.app.db.used_ms: [12, 22, 2]}
  crash-takes-the-queue:
    set: {faults: [{kind: crash, at: db, nth: 1}]}
    expect: {calls.app.db.results: [reset, reset, reset], calls.app.db.used_ms: [12, 12, 12], services.db.executions: 1}

  workers-are-per-replica:
    set: {services.db.replicas: 2}
    expect: {calls.app.db.used_ms: [12, 12, 22]}
  replicas-count-from-one:
    set: {services.db.replicas: 2, faults: [{kind: refuse, at: db, replica: 1}]}
    expect: {calls.app.db.results: [refused, ok, refused]}
  rotation-includes-a-dead-replica:
    set: {services.db.replicas: 3, faults: [{kind: crash, at: db, replica: 2, during: [0, 1s]}]}
    expect: {calls.app.db.results: [ok, refused, ok], services.db.requests: 2}
  one-rotation-for-all-callers:
    set:
      services.app.steps: [{call: db}, {call: api}]
      services.api: {steps: [{call: db}]}
      services.db.replicas: 2
      faults: [{kind: refuse, at: db, replica: 2}]
    expect: {calls.app.db.results: [ok], calls.api.db.results: [refused]}
  copy-goes-to-the-same-replica:
    about: The copy finds replica 1 busy, and the second request still goes to replica 2.
    set:
      services.app.steps.0.parallel.0.copies: 2
      services.db: {workers: 1, queue: 0, replicas: 2, steps: [{work: 10ms}]}
      faults: [{kind: duplicate_request, at: db, nth: 1}]
    expect: {calls.app.db.results: [ok, ok], services.db.rejected: 1}
