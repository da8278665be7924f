name: waits-spend-the-budget
about: A loop checks its one-second budget and then sleeps for 800 ms, so it ends half a second late.
latency: 5ms
services:
  client:
    steps:
      - call: api
        budget: 1s
        timeout: 200ms
        attempts: 10
        backoff: {base: 100ms}      # 100, 200, 400 and 800 ms
        budget_check: before_wait   # if (now > deadline) break; sleep(wait);
        clamp: false
  api:
    steps: [{work: 30ms}]
faults:
  - {kind: error, at: api}
expect:
  calls.client.api.started_ms: [0, 110, 320, 730, 1540]
  elapsed_ms: 1550
  violations: [no_attempt_at_zero_budget, within_budget]
variants:
  look-before-sleeping:
    about: A wait that would outlast the budget ends the call at once.
    set:
      services.client.steps.api.budget_check: always
      services.client.steps.api.clamp: true
    expect: {calls.client.api.started_ms: [0, 110, 320, 730], elapsed_ms: 740, check.violations: []}
  capped:
    about: A cap on the wait fits more attempts into the same second.
    set:
      services.client.steps.api: {call: api, budget: 1s, attempts: 10, backoff: {base: 100ms, max: 150ms}}
    expect: {calls.client.api.started_ms: [0, 110, 270, 430, 590, 750, 910], elapsed_ms: 920}
