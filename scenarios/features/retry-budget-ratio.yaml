name: retry-budget-ratio
about: A minute's outage at 100 calls a second brings 18,000 requests instead of 6,000.
workload: {rate: 100/s, arrivals: even, duration: 60s}
services:
  app:
    steps:
      - {call: api, timeout: 1s, attempts: 3}
  api:
    steps: [{work: 5ms}]
faults:
  - {kind: error, at: api}
expect: {services.api.requests: 18000}
variants:
  fixed:
    about: Retries may add a tenth to the calls of the last ten seconds.
    set: {services.app.steps.api.retry_budget: {ratio: 10%, window: 10s}}
    expect: {services.api.requests: {min: 6550, max: 6700}}
  rare-failures:
    about: One failure in a hundred fits into that tenth, so it is retried as before.
    set: {services.app.steps.api.retry_budget: {ratio: 10%, window: 10s, min_rate: 1/s}, faults.0.probability: 1%}
    expect: {success_rate: {min: 0.999}}
