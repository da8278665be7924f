name: retry-budgets
about: Four operations, one a second, share three tokens. The first retries twice and the second once.
latency: 1ms
workload: {rate: 1/s, arrivals: even, operations: 4}
services:
  app:
    steps: [{call: db, attempts: 3, retry_budget: {tokens: 3}}]
  db:
    steps: [{work: 10ms}]
faults:
  - {kind: error, at: db}
expect: {calls.app.db.attempts: 7, operations.failed: 4}
variants:
  retry-needs-its-whole-cost:
    set: {services.app.steps.db.retry_budget: {tokens: 5, retry_cost: 2}}
    expect: {calls.app.db.attempts: 6}
  each-ok-refunds:
    about: The operations go error and ok, error and denied, ok, error and ok.
    set: {services.app.steps.db.retry_budget: {tokens: 1, success_refund: 0.5}, faults.0.nth: [1, 3, 5]}
    expect: {calls.app.db.attempts: 6, operations.success: 3}
  ten-tenths-make-a-token:
    set: {services.app.steps.db.retry_budget.tokens: 1, workload.operations: 11, faults.0.nth: [1, 12]}
    expect: {calls.app.db.attempts: 13, operations.success: 11}
  nine-tenths-do-not:
    set: {services.app.steps.db.retry_budget.tokens: 1, workload.operations: 10, faults.0.nth: [1, 11]}
    expect: {calls.app.db.attempts: 11, operations.success: 9}
  refunds-stop-at-full:
    set: {services.app.steps.db.retry_budget: {tokens: 1, success_refund: 1}, faults.0.during: [2s, 1m]}
    expect: {calls.app.db.attempts: 5}
  paid-when-decided:
    about: The second operation is denied at 12 ms, while the first waits. They take 104 and 2 ms.
    set:
      workload: {rate: 100/s, arrivals: even, operations: 2}
      services.app.steps.db: {call: db, attempts: 2, backoff: 100ms, retry_budget: {tokens: 1}}
    expect: {calls.app.db.attempts: 3, latency_ms.mean: 53}
  one-bucket-per-replica:
    set: {services.app.replicas: 2}
    expect: {calls.app.db.attempts: 10}
  one-bucket-per-step:
    set:
      services.app.steps:
        - parallel:
            - {name: one, call: db, attempts: 3, retry_budget: {tokens: 3}}
            - {name: two, call: db, attempts: 3, retry_budget: {tokens: 3}}
    expect: {calls.app.one.attempts: 7, calls.app.two.attempts: 7}
  copies-share-a-bucket:
    set: {services.app.steps: [{parallel: [{call: db, copies: 2, attempts: 3, retry_budget: {tokens: 3}}]}]}
    expect: {calls.app.db.attempts: 11}
