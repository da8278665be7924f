name: overall-deadline
about: Each attempt waits for 1 s and tells the server about the whole call's 3 s, so their work piles up.
services:
  proxy:
    steps:
      - {call: api, budget: 3s, timeout: 1s, attempts: 3, propagate: overall}
  api:
    abort_on: [deadline]
    steps: [{work: 1m}]
expect: {elapsed_ms: 3000, services.api.work_ms: 6000}   # 3 + 2 + 1 s
variants:
  fixed:
    about: Each request carries its own attempt's limit.
    set: {services.proxy.steps.api.propagate: true}
    expect: {elapsed_ms: 3000, services.api.work_ms: 3000}
