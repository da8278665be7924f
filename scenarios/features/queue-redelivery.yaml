name: queue-redelivery
about: A queue hands a 70 s job out again every 30 s until somebody finishes it.
services:
  queue:
    steps:
      - {call: worker, redeliver_after: 30s}   # a visibility timeout
  worker:
    steps: [{work: 70s}, {commit: email}]
expect:
  calls.queue.worker.started_ms: [0, 30000, 60000]
  effects.email.standing: 3
  violations: [no_duplicate_effects]
variants:
  longer-lease:
    about: A lease longer than the job helps until an acknowledgement is lost.
    set: {services.queue.steps.worker.redeliver_after: 2m, faults: [{kind: drop_response, at: worker, nth: 1}]}
    expect: {elapsed_ms: 190s, effects.email.standing: 2, violations: [no_duplicate_effects]}
  fixed:
    about: Every delivery carries the message's id, and the worker remembers it.
    set: {services.queue.steps.worker.key: per_call, services.worker.dedupe: true}
    expect: {elapsed_ms: 70s, effects.email.standing: 1}
