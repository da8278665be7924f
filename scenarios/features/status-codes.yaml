name: status-codes
about: '"Retry every 5xx" includes the 502 that a gateway sends after the work was done.'
latency: 1ms
services:
  client:
    steps:
      - {call: payments, timeout: 1s, attempts: 3, retry_on: [429, 5xx]}
  payments:
    steps: [{work: 10ms}, {commit: charge}]
faults:
  - {kind: error_after_commit, at: payments, nth: 1, status: 502}
expect:
  calls.client.payments.results: [error, ok]
  effects.charge.standing: 2
  violations: [no_duplicate_effects]
variants:
  fixed:
    about: Retry only a status that promises that nothing was done. A 503 does not, behind a proxy.
    set: {services.client.steps.payments.retry_on: [429]}
    expect: {outcome: unknown, effects.charge.standing: 1, check.violations: []}
  fixed-and-overloaded:
    about: A 429 is still retried.
    set:
      services.client.steps.payments.retry_on: [429]
      faults: [{kind: throttle, at: payments, nth: 1, status: 429}]
    expect: {calls.client.payments.results: [rejected, ok], elapsed_ms: 14}
  bad-request:
    about: A step can fail with a status, and a 400 is not on the list.
    set: {services.payments.steps.0: {fail: true, status: 400}, faults: []}
    expect: {calls.client.payments.results: [failed]}
  grpc-codes:
    about: gRPC codes go by name.
    set:
      services.client.steps.payments.retry_on: [UNAVAILABLE]
      faults:
        - {kind: throttle, at: payments, nth: 1, status: UNAVAILABLE}
        - {kind: throttle, at: payments, nth: 2, status: RESOURCE_EXHAUSTED}
    expect: {calls.client.payments.results: [rejected, rejected]}
