name: workloads
about: Even arrivals at 0, 100, ... 900 ms; the end of the duration is left out.
workload: {rate: 10/s, arrivals: even, duration: 1s}
windows: {early: [0, 300ms], late: [300ms, 1s], empty: [1h, 2h]}
services:
  app:
    steps: [{call: db}]
  db:
    steps: [{work: 30ms}]
expect:
  operations.total: 10
  services.app.requests: 10
  success_rate: 1
  latency_ms.mean: 30
  latency_ms.p50: {min: 29.7, max: 30.3}
  latency_ms.p999: {min: 29.7, max: 30.3}
  windows.early.operations.total: 3
  windows.late.operations.total: 7
  windows.empty.operations.total: 0
  windows.empty.success_rate: null
  windows.empty.latency_ms.p50: null
variants:
  per-minute:
    set: {workload: {rate: 10/m, arrivals: even, duration: 1m}}
    expect: {operations.total: 10, windows.late.operations.total: 0}
  per-hour:
    set: {workload: {rate: 2/h, arrivals: even, operations: 5}}
    expect: {operations.total: 5, windows.empty.operations.total: 2}
  thirds-do-not-drift:
    set: {workload: {rate: 3/s, arrivals: even, duration: 1000s}}
    expect: {operations.total: 3000}
  arrivals-restart-with-each-phase:
    about: They come at 0, 100 and 200 ms, and then at 250, 450 and 650 ms.
    set: {workload: {arrivals: even, phases: [{for: 250ms, rate: 10/s}, {for: 600ms, rate: 5/s}]}}
    expect: {operations.total: 6, windows.early.operations.total: 4}
  silent-phase:
    set: {workload: {arrivals: even, phases: [{for: 300ms, rate: 0/s}, {for: 200ms, rate: 10/s}]}}
    expect: {windows.early.operations.total: 0, windows.late.operations.total: 2}
  users-start-together-and-think-afterwards:
    about: Each of three users starts at 0, 150 and 300 ms.
    set: {workload: {users: 3, think: 120ms, duration: 450ms}}
    expect: {operations.total: 9, windows.early.operations.total: 6}
  users-think-after-a-failure-too:
    set: {workload: {users: 1, think: 100ms, duration: 1s}, faults: [{kind: refuse, at: db}]}
    expect: {operations.failed: 10, success_rate: 0, success_latency_ms.max: null}
  unanswered-user-never-returns:
    set: {workload: {users: 1, think: 70ms, duration: 1s}, faults: [{kind: hang, at: db, nth: 3}]}
    expect: {operations.total: 3, operations.unanswered: 1, latency_ms.mean: 30, violations: [always_answers]}
  user-does-not-wait-for-quiet:
    set: {workload: {users: 1, think: 90ms, duration: 1s}, services.app.steps.db.timeout: 10ms, services.db.steps.0.work: 1m}
    expect: {operations.total: 10}
  trace:
    set: {workload: {trace: arrivals.csv}}
    expect: {operations.total: 5, windows.early.operations.total: 3, windows.late.operations.total: 1}
  two-entries:
    set:
      workload:
        - {rate: 10/s, arrivals: even, duration: 1s}
        - {rate: 4/s, arrivals: even, duration: 1s, entry: db}
      services.db.latency: 5ms
    expect: {operations.total: 14, services.app.requests: 10, services.db.requests: 14, latency_ms.mean: {min: 37.14, max: 37.15}}
  entry-at-an-endpoint:
    set:
      workload.entry: app/ping
      services.app: {endpoints: {main: {steps: [{call: db}]}, ping: {steps: [{work: 1ms}]}}}
    expect: {services.db.requests: 0, services.app.work_ms: 10}
  window-counts-requests-by-arrival:
    set: {services.db.latency: 150ms}
    expect: {windows.early.operations.total: 3, windows.early.services.db.requests: 2, windows.early.latency_ms.mean: 330}
  window-counts-outcomes-by-start:
    set: {faults: [{kind: fail, at: db, nth: [3, 4, 5]}, {kind: delay_response, at: db, nth: 3, by: 500ms}]}
    expect: {windows.early.operations.failed: 1, windows.late.operations.failed: 2, success_rate: 0.7}
  full-entry-queue-fails-the-operation:
    set: {services.app.workers: 1, services.app.queue: 0, services.db.steps.0.work: 150ms}
    expect: {operations.failed: 5, services.app.rejected: 5, latency_ms.mean: 75, success_latency_ms.mean: 150}
  hidden-fallback-is-no-success:
    set:
      services.app.steps.db.fallback: {silent: true}
      faults: [{kind: fail, at: db, nth: [1, 2]}]
    expect: {operations.success: 10, success_rate: 0.8, latency_ms.mean: 24, success_latency_ms.mean: 30, violations: [degraded_is_labelled]}
  duplicates-are-summed:
    set:
      services.app.steps.db.attempts: 3
      services.db.steps: [{commit: row}]
      faults: [{kind: reset, at: db, nth: [1, 2, 5]}]
    expect: {effects.row.standing: 13, effects.row.duplicates: 3, violations: [no_duplicate_effects]}
