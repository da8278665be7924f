name: read-with-lag
about: '"Look for the order before creating it" reads a replica that is 2 s behind, and finds nothing.'
latency: 1ms
services:
  client:
    steps:
      - {call: orders, timeout: 500ms, attempts: 2}
  orders:
    steps:
      - {name: look, read: order, lag: 2s, if_found: stop}
      - work: 20ms
      - commit: order
faults:
  - {kind: drop_response, at: orders, nth: 1}
expect: {effects.order.standing: 2, violations: [no_duplicate_effects]}
variants:
  read-the-primary:
    about: With no lag this run is right. Two handlers can still both look before either commits.
    set: {services.orders.steps.look.lag: 0}
    expect:
      elapsed_ms: 502
      effects.order.standing: 1
      check.violations: [no_duplicate_effects]
      check.fewest_faults.no_duplicate_effects: 1
  fixed:
    about: A key that is written with the order leaves no gap between looking and writing.
    set:
      services.client.steps.orders.key: per_call
      services.orders: {dedupe: true, steps: [{work: 20ms}, {commit: order}]}
    expect: {effects.order.standing: 1, check.violations: []}
