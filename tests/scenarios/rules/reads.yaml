name: reads
about: Steps that read an effect or a row, and steps that may not run. The row is made at 0 ms.
services:
  app:
    steps: [{commit: row}, {work: 10ms}, {name: look, read: row, lag: 10ms}, {work: 5ms}]
expect: {outcome: success, elapsed_ms: 15}
variants:
  too-young:
    set: {services.app.steps.look.lag: 11ms}
    expect: {outcome: failed, elapsed_ms: 10, violations: [honest_outcome]}
  absent-and-go-on:
    set: {services.app.steps.look.lag: 11ms, services.app.steps.look.if_absent: continue}
    expect: {outcome: success, elapsed_ms: 15}
  found-and-stop:
    set: {services.app.steps.look.if_found: stop}
    expect: {outcome: success, elapsed_ms: 10}
  undone-is-absent:
    set: {services.app.steps: [{commit: row}, {undo: row}, {read: row}]}
    expect: {outcome: failed}
  other-operations-effects-are-not-seen:
    set:
      services.app.steps: [{read: row, if_found: fail}, {commit: row}]
      workload: {rate: 1/s, arrivals: even, operations: 3}
    expect: {operations.success: 3}
  one-writer-wins-a-row:
    set: {services.app.steps: [{read_row: stock}, {work: 10ms}, {write_row: stock}], workload: {burst: 3}}
    expect: {operations.success: 1, operations.failed: 2}
  writers-in-turn-all-win:
    set: {services.app: {workers: 1, steps: [{read_row: stock}, {work: 10ms}, {write_row: stock}]}, workload: {burst: 3}}
    expect: {operations.success: 3}
  skipped-commit-is-not-promised:
    set: {services.app.steps: [{commit: row, probability: 50%}], workload: {burst: 10000}}
    expect: {operations.success: 10000, effects.row.standing: {min: 4800, max: 5200}}
  user-sees-the-first-clicks-answer:
    set: {double_click: 20ms, services.app.steps: [{work: {sequence: [100ms, 10ms]}}]}
    expect: {outcome: success, elapsed_ms: 100, operations.total: 1, services.app.requests: 2}
  contention-is-per-replica:
    set:
      services.app: {replicas: 2, contention: {above: 1, factor: 3}, steps: [{work: 10ms}]}
      workload: {burst: 4}
    expect: {services.app.work_ms: 80}
