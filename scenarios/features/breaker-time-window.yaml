name: breaker-time-window
about: A breaker over the last 100 calls, at one call a second, needs 50 s to notice an outage.
latency: 1ms
workload: {rate: 1/s, arrivals: even, duration: 200s}
windows: {outage: [100s, 200s]}
services:
  app:
    steps:
      - call: api
        timeout: 900ms
        breaker: {failure_rate: 50%, window: 100, open_for: 2m}
  api:
    steps: [{work: 5ms}]
faults:
  - {kind: error, at: api, during: [100s, 200s]}
expect: {windows.outage.services.api.requests: 50, calls.app.api.breaker.opened: 1}
variants:
  fixed:
    about: Over the last ten seconds, the fifth failure is half of the calls.
    set: {services.app.steps.api.breaker: {failure_rate: 50%, window: 10s, min_calls: 5, open_for: 2m}}
    expect: {windows.outage.services.api.requests: 5, calls.app.api.breaker.blocked: 95}
  slow-calls:
    about: A breaker can also open on calls that succeed slowly.
    set:
      services.app.steps.api.breaker: {failure_rate: 50%, window: 10, slow_call: 100ms, slow_rate: 80%, open_for: 2m}
      faults: [{kind: slow, at: api, factor: 100, during: [100s, 200s]}]
    expect: {windows.outage.services.api.requests: 8}
