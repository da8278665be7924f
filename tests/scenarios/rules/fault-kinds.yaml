name: fault-kinds
about: Each fault alone and in company. db plans from 1 to 11 ms, commits, and reports until 31 ms.
latency: 1ms
services:
  app:
    steps: [{call: db, timeout: 500ms}]
  db:
    steps: [{name: plan, work: 10ms}, {name: write, commit: row}, {name: report, work: 20ms}]
expect: {outcome: success, elapsed_ms: 32}
variants:
  drop-request:
    set: {faults: [{kind: drop_request, at: db}]}
    expect: {outcome: unknown, elapsed_ms: 500, services.db.requests: 0}
  reset:
    set: {faults: [{kind: reset, at: db}]}
    expect: {calls.app.db.results: [reset], elapsed_ms: 32, effects.row.standing: 1}
  error:
    set: {faults: [{kind: error, at: db}]}
    expect: {outcome: unknown, elapsed_ms: 2, services.db.requests: 1, services.db.executions: 0, services.db.rejected: 0}
  error-after-commit:
    set: {faults: [{kind: error_after_commit, at: db}]}
    expect: {calls.app.db.results: [error], elapsed_ms: 32, effects.row.standing: 1}
  delays-add-up:
    set:
      faults:
        - {kind: delay_request, at: db, by: 3ms}
        - {kind: delay_request, at: db, by: 5ms}
        - {kind: delay_response, at: db, by: 40ms}
        - {kind: delay_response, at: db, by: 100ms}
    expect: {elapsed_ms: 180}
  refuse-beats-drop:
    set: {faults: [{kind: drop_request, at: db}, {kind: refuse, at: db}]}
    expect: {calls.app.db.results: [refused], faults.0.fired: 1, faults.1.fired: 1}
  error-beats-fail:
    set: {faults: [{kind: throttle, at: db}, {kind: error, at: db}, {kind: fail, at: db}]}
    expect: {calls.app.db.results: [error], services.db.rejected: 0}
  fail-beats-throttle:
    set: {faults: [{kind: fail, at: db}, {kind: throttle, at: db}]}
    expect: {calls.app.db.results: [failed]}
  reset-beats-error-after-commit:
    set: {faults: [{kind: reset, at: db}, {kind: error_after_commit, at: db}]}
    expect: {calls.app.db.results: [reset]}
  lost-error:
    set: {faults: [{kind: error, at: db}, {kind: drop_response, at: db}]}
    expect: {calls.app.db.results: [timeout], services.db.requests: 1}
  delayed-error:
    set: {faults: [{kind: fail, at: db}, {kind: delay_response, at: db, by: 9ms}]}
    expect: {calls.app.db.results: [failed], elapsed_ms: 11}
  copy-has-no-faults:
    set: {faults: [{kind: duplicate_request, at: db}, {kind: fail, at: db}]}
    expect: {outcome: failed, services.db.requests: 2, effects.row.standing: 1, faults.1.fired: 1, violations: [honest_outcome]}
  copys-reply-goes-nowhere:
    set: {faults: [{kind: duplicate_request, at: db, by: 5ms}, {kind: drop_response, at: db}]}
    expect: {calls.app.db.results: [timeout], effects.row.standing: 2, violations: [no_duplicate_effects]}
  copy-arrives-after-a-delayed-original:
    set:
      services.db.steps: [{call: disk}]
      services.disk: {}
      faults: [{kind: duplicate_request, at: db, by: 5ms}, {kind: delay_request, at: db, by: 20ms}]
    expect: {calls.db.disk.started_ms: [21, 26]}

  hang-for-ever:
    set: {faults: [{kind: hang, at: db}]}
    expect: {outcome: unknown, services.db.requests: 1, services.db.executions: 0}
  hang-by-index:
    set: {faults: [{kind: hang, at: db, before: 2}]}
    expect: {outcome: unknown, services.db.executions: 1, effects.row.standing: 1, services.db.work_ms: 10}
  hang-until-during-ends:
    set: {faults: [{kind: hang, at: db, before: write, during: [0, 100ms]}]}
    expect: {elapsed_ms: 121}
  hang-whose-time-has-passed:
    set: {faults: [{kind: hang, at: db, before: write, during: [0, 5ms]}]}
    expect: {elapsed_ms: 32, faults.0.fired: 1}
  for-beats-during:
    set: {faults: [{kind: hang, at: db, for: 200ms, during: [0, 100ms]}]}
    expect: {elapsed_ms: 232}
  longest-hang-counts:
    set: {faults: [{kind: hang, at: db, for: 70ms}, {kind: hang, at: db, before: plan, for: 40ms}]}
    expect: {elapsed_ms: 102}
  hangs-before-different-steps-add:
    set: {faults: [{kind: hang, at: db, for: 70ms}, {kind: hang, at: db, before: report, for: 40ms}]}
    expect: {elapsed_ms: 142}
  repeated-step-hangs-once:
    set: {services.db.steps.report.repeat: 3, faults: [{kind: hang, at: db, before: report, for: 100ms}]}
    expect: {elapsed_ms: 172}
  hang-before-a-step-never-reached:
    set: {services.db.steps.plan: {fail: true}, faults: [{kind: hang, at: db, before: report}]}
    expect: {outcome: failed, elapsed_ms: 2, faults.0.fired: 1}
  hung-handler-never-meets-its-budget:
    set: {services.db.budget: 1h, faults: [{kind: hang, at: db}]}
    expect: {violations: [within_budget]}

  slow-fires-on-each-step:
    set: {faults: [{kind: slow, at: db, factor: 1.5}]}
    expect: {elapsed_ms: 47, faults.0.fired: 2}
  slow-goes-by-when-work-starts:
    set: {faults: [{kind: slow, at: db, factor: 3, during: [11ms, 12ms]}]}
    expect: {elapsed_ms: 72, faults.0.fired: 1}
  slow-lasts-for-the-whole-step:
    set: {faults: [{kind: slow, at: db, factor: 3, during: [0, 2ms]}]}
    expect: {elapsed_ms: 52, faults.0.fired: 1}

  partition-goes-by-when-it-is-sent:
    set: {faults: [{kind: partition, at: db, during: [31ms, 32ms]}]}
    expect: {outcome: unknown, effects.row.standing: 1, faults.0.fired: 1}
  partition-fires-on-each-message:
    set: {services.app.steps.db.attempts: 3, faults: [{kind: partition, at: db, during: [0, 1s]}]}
    expect: {calls.app.db.results: [timeout, timeout, ok], faults.0.fired: 2}
  partition-has-no-direction:
    set: {faults: [{kind: partition, from: db, at: app, during: [0, 1s]}]}
    expect: {outcome: unknown, services.db.requests: 0}
  partition-cuts-what-a-service-sends-too:
    set:
      services.db.steps: [{work: 10ms}, {call: disk, timeout: 50ms}]
      services.disk: {}
      faults: [{kind: partition, at: db, during: [5ms, 20ms]}]
    expect: {outcome: failed, elapsed_ms: 62, services.disk.requests: 0}
  partition-spares-other-links:
    set:
      services.db.steps: [{call: disk, timeout: 50ms}]
      services.disk: {}
      faults: [{kind: partition, from: db, at: disk, during: [0, 1s]}]
    expect: {calls.app.db.results: [failed], elapsed_ms: 52}
  partition-spares-a-local-layer:
    set:
      services.db.steps: [{work: 10ms}, {call: driver, timeout: 50ms}]
      services.driver: {local: true, steps: [{commit: row}]}
      faults: [{kind: partition, at: db, during: [5ms, 20ms]}]
    expect: {outcome: unknown, effects.row.standing: 1, faults.0.fired: 1}
