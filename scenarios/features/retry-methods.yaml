name: retry-methods
about: A client that retries every method sends a POST again after its connection broke.
latency: 1ms
services:
  client:
    steps:
      - {call: orders, timeout: 1s, attempts: 3}   # a write, so its method is POST
  orders:
    steps: [{work: 10ms}, {commit: order}]
faults:
  - {kind: reset, at: orders, nth: 1}
expect: {effects.order.standing: 2, violations: [no_duplicate_effects]}
variants:
  fixed:
    about: Only the idempotent methods are retried once something was sent.
    set: {services.client.steps.orders.retry_methods: [GET, HEAD, PUT, DELETE]}
    expect: {outcome: unknown, calls.client.orders.attempts: 1, check.violations: []}
  fixed-and-refused:
    about: A POST that was never sent is still retried.
    set: {services.client.steps.orders.retry_methods: [GET, HEAD, PUT, DELETE], faults.0.kind: refuse}
    expect: {outcome: success, calls.client.orders.results: [refused, ok]}
  put-in-name-only:
    about: Calling it PUT does not make the handler idempotent.
    set: {services.client.steps.orders.retry_methods: [GET, HEAD, PUT, DELETE], services.client.steps.orders.method: PUT}
    expect: {effects.order.standing: 2, violations: [no_duplicate_effects]}
