name: retry-budget-tokens
about: In a full outage, three attempts triple the load on a service that is already failing.
workload: {rate: 10/s, arrivals: even, operations: 1000}
services:
  app:
    steps:
      - {call: api, timeout: 20ms, attempts: 3}
  api:
    steps: [{work: 5ms}]
faults:
  - {kind: error, at: api}
expect: {services.api.requests: 3000}
variants:
  fixed:
    about: 500 tokens pay for 100 retries at 5 each, and only successes earn more.
    set:
      services.app.steps.api.retry_budget: &bucket {tokens: 500, retry_cost: {default: 5, timeout: 10}, success_refund: 1}
    expect: {services.api.requests: 1100}
  timeouts-cost-double:
    about: A timeout has tied the server up, so the same bucket pays for 50 retries.
    set: {services.app.steps.api.retry_budget: *bucket, faults.0.kind: hang}
    expect: {services.api.requests: 1050}
