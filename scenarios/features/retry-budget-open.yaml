name: retry-budget-open
about: A hundred open calls fail together, and all of them retry together.
latency: 1ms
workload: {burst: 100}
services:
  proxy:
    steps:
      - {call: api, timeout: 1s, attempts: 2, backoff: 25ms}
  api:
    steps: [{work: 5ms}]
faults:
  - {kind: error, at: api}
expect: {services.api.requests: 200}
variants:
  fixed:
    about: At most three calls may be retrying at once.
    set: {services.proxy.steps.api.retry_budget: {min_open: 3}}
    expect: {services.api.requests: 103}
  share:
    about: A fifth of the 100 open calls may. The calls that are denied end, which only lowers the limit.
    set: {services.proxy.steps.api.retry_budget: {share_of_open: 20%, min_open: 3}}
    expect: {services.api.requests: 120}
