name: retry-budget-threshold
about: Five attempts on each of 100 calls hit a dead backend 500 times.
workload: {rate: 10/s, arrivals: even, operations: 100}
services:
  app:
    steps:
      - {call: api, timeout: 1s, attempts: 5}
  api:
    steps: [{work: 5ms}]
faults:
  - {kind: error, at: api}
expect: {services.api.requests: 500}
variants:
  fixed:
    about: >-
      As in gRPC, every failure takes a token, and retries need more than half of them. The first
      call leaves 9, 8, 7 and 6, and its fifth failure leaves 5, so no other call retries.
    set:
      services.app.steps.api.retry_budget: {tokens: 10, retry_cost: 0, failure_cost: 1, threshold: 50%}
    expect: {services.api.requests: 104}
