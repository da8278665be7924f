name: proxy-passthrough
about: A gateway turns "429, come back in 2 s" into a bare failure, so the client spends its attempts at once.
latency: 1ms
services:
  client:
    steps:
      - {call: gateway, attempts: 3, backoff: 100ms}
  gateway:
    steps:
      - {call: api, timeout: 1s}
  api:
    steps: [{work: 10ms}]
faults:
  - {kind: throttle, at: api, during: [0, 2s], status: 429, retry_after: 2s}
expect:
  outcome: failed
  calls.client.gateway.results: [failed, failed, failed]
  elapsed_ms: 212
variants:
  fixed:
    about: The gateway hands on the result, the status and Retry-After.
    set: {services.gateway.steps.api.passthrough: true}
    expect:
      outcome: success
      calls.client.gateway.results: [rejected, ok]
      calls.client.gateway.started_ms: [0, 2004]
  gateway-timeout:
    about: Where there is no reply to hand on, the gateway makes up a 504.
    set:
      services.gateway.steps.api.passthrough: true
      services.client.steps.gateway.retry_on: [504]
      faults: [{kind: drop_request, at: api, nth: 1}]
    expect: {outcome: success, calls.client.gateway.started_ms: [0, 1102]}
