name: cap-after-jitter
about: The backoff has reached its cap, and the cap comes last. It cuts all the jitter off again.
workload: {burst: 100}
services:
  client:
    steps:
      - call: api
        attempts: 3
        backoff: {base: 1s, max: 1s, jitter: [1, 2], cap: after_jitter}
  api:
    workers: 10
    queue: 0
    steps: [{work: 10ms}]
expect: {operations.success: 30}
variants:
  fixed:
    about: Cap first and jitter afterwards, so that the waits run from 1 to 2 s.
    set: {services.client.steps.api.backoff.cap: before_jitter}
    expect: {operations.success: 100, latency_ms.max: {min: 1900, max: 2030}}
