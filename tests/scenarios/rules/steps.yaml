name: steps
about: What each kind of step does. A healthy run takes 1 + 10 + 1 ms.
latency: 1ms
services:
  app:
    steps: [{call: db}]
  db:
    steps: [{work: 10ms}, {commit: row}]
expect: {outcome: success, elapsed_ms: 12, effects.row.ids: [1], calls.app.db.granted_ms: [null], confirmed: null, confirmed_ms: null}
variants:
  no-steps:
    set: {services.db: {}}
    expect: {outcome: success, elapsed_ms: 2, services.db.executions: 1}
  own-latency:
    set: {services.db.latency: 7ms, services.app.latency: 100ms}
    expect: {elapsed_ms: 24}
  local-has-no-latency:
    set: {services.db.local: true}
    expect: {elapsed_ms: 10}
  first-failure-ends-the-handler:
    set: {services.app.steps: [{work: 5ms}, {fail: true}, {call: db}]}
    expect:
      outcome: failed
      elapsed_ms: 5
      calls.app.db.attempts: 0
      calls.app.db.results: []
      services.db.requests: 0
      effects.row.committed: 0
      effects.row.ids: []
  repeated-call:
    set: {services.app.steps.db.repeat: 3}
    expect: {calls.app.db.started_ms: [0, 12, 24], effects.row.ids: [1, 2, 3], effects.row.duplicates: 0}
  repeat-stops-at-a-failure:
    set: {services.app.steps.db.repeat: 3, faults: [{kind: fail, at: db, nth: 2}]}
    expect: {outcome: failed, elapsed_ms: 14, calls.app.db.results: [ok, failed], violations: [honest_outcome]}
  ids-count-per-effect:
    set: {services.db.steps: [{commit: row, first_id: 7, repeat: 2}, {commit: index}, {commit: row}]}
    expect: {effects.row.ids: [7, 8, 9], effects.index.ids: [1], elapsed_ms: 2}

  undo-with-nothing-standing:
    set: {services.app.steps: [{undo: row}, {call: db}]}
    expect: {outcome: success, effects.row.undone: 0, effects.row.ids: [1]}
  undo-takes-the-newest:
    set: {services.app.steps: [{call: db, repeat: 3}, {undo: row}]}
    expect: {effects.row.ids: [1, 2], effects.row.committed: 3, effects.row.undone: 1, effects.row.standing: 2}
  undo-prefers-its-own-place:
    about: db makes row 1 at 1 ms and undoes it at 11 ms, although row 2, from 6 ms, is newer.
    set:
      services.app.steps: [{parallel: [{call: db}, {call: other}]}]
      services.db.steps: [{commit: row}, {work: 10ms}, {undo: row}]
      services.other: {steps: [{work: 5ms}, {commit: row}]}
    expect: {effects.row.ids: [2]}
  undo-prefers-its-own-repeat:
    about: The first run leaves rows 1 and 2 less the newest; the second likewise 3 and 4.
    set:
      services.app.steps.db.repeat: 2
      services.db.steps: [{commit: row, repeat: 2}, {undo: row}]
    expect: {effects.row.ids: [1, 3]}
  undo-and-fence-stay-in-their-operation:
    set:
      services.eraser: {steps: [{work: 500ms}, {undo: row, fence: true}]}
      workload:
        - {rate: 1/s, arrivals: even, operations: 2, entry: app}
        - {rate: 1/s, arrivals: even, operations: 1, entry: eraser}
    expect: {operations.success: 3, effects.row.standing: 2, effects.row.undone: 0}
  fence-fails-a-later-commit:
    set: {services.app.steps: [{undo: row, fence: true}, {call: db}]}
    expect: {outcome: failed, elapsed_ms: 12, effects.row.committed: 0}
  fence-spares-other-effects:
    set: {services.app.steps: [{commit: hold}, {undo: hold, fence: true}, {call: db}]}
    expect: {outcome: success, effects.hold.undone: 1, effects.row.standing: 1}

  guard-needs-more-than-it-says:
    set: {services.app: {budget: 100ms, steps: [{work: 60ms}, {guard: 40ms}, {call: db}]}}
    expect: {outcome: failed, elapsed_ms: 60}
  guard-passes:
    set: {services.app: {budget: 100ms, steps: [{work: 60ms}, {guard: 39ms}, {call: db}]}}
    expect: {outcome: success, elapsed_ms: 72}
  guard-with-no-deadline:
    set: {services.app.steps: [{guard: 1d}, {call: db}]}
    expect: {outcome: success}
  guard-heeds-a-carried-deadline:
    set:
      services.app.steps: [{call: db, timeout: 50ms, propagate: true}]
      services.db.steps: [{guard: 50ms}, {commit: row}]
    expect: {outcome: failed, elapsed_ms: 2}

  names-in-the-order-written:
    set:
      services.db.steps: [{work: 10ms}]
      services.app:
        cleanup: {budget: 1s, when: [degraded], steps: [{call: db}]}
        steps:
          - {call: db, fallback: {label: again, steps: [{call: db}]}}
          - parallel: [{call: db}]
      faults: [{kind: refuse, at: db, nth: 1}]
    expect:
      calls.app.db.started_ms: [0]
      calls.app.db#2.started_ms: [2]
      calls.app.db#3.started_ms: [14]
      calls.app.db#4.started_ms: [26]
  operation-runs-the-first-endpoint:
    set: {services.app: {endpoints: {write: {steps: [{call: db}]}, idle: {steps: [{work: 1s}]}}}}
    expect: {elapsed_ms: 12, calls.app/write.db.attempts: 1}
  service-budget-covers-its-endpoints:
    set: {services.app: {budget: 70ms, endpoints: {write: {steps: [{call: db}]}}}}
    expect: {calls.app/write.db.granted_ms: [70]}
  endpoint-budget:
    set: {services.app: {endpoints: {write: {budget: 30ms, steps: [{call: db}]}}}}
    expect: {calls.app/write.db.granted_ms: [30]}
  set-picks-a-second-step-by-name:
    set: {services.app.steps: [{call: db}, {call: db, timeout: 1s}], services.app.steps.db#2.timeout: 40ms}
    expect: {calls.app.db.granted_ms: [null], calls.app.db#2.granted_ms: [40]}
  set-null-removes-a-key:
    set: {latency: null}
    expect: {elapsed_ms: 10}
