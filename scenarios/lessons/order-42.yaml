name: order-42
about: One click makes two orders, because a reply is lost and the client tries again.
services:
  client:
    steps:
      - call: orders
        budget: 2s       # for all attempts together
        timeout: 500ms   # for each attempt
        attempts: 3
  orders:
    steps:
      - work: 20ms
      - commit: order    # a durable change
        first_id: 42
faults:
  - {kind: drop_response, at: orders, nth: 1}   # the first reply never arrives
expect:
  outcome: success
  effects.order.ids: [42, 43]
  violations: [no_duplicate_effects]
variants:
  no-retry:
    about: With one attempt there is one order, and the client can only say that it does not know.
    set:
      services.client.steps.orders.attempts: 1
    expect:
      outcome: unknown
      elapsed_ms: 500
      effects.order.ids: [42]
  definitely-failed:
    about: The client calls its timeout a failure. Order 42 exists all the same.
    set:
      services.client.steps.orders.attempts: 1
      services.client.steps.orders.on_unknown: fail
    expect:
      outcome: failed
      effects.order.ids: [42]
      violations: [honest_outcome]
  with-key:
    about: Every attempt carries the same key, and the server remembers what it answered.
    set:
      services.client.steps.orders.key: per_call
      services.orders.dedupe: true
    expect:
      outcome: success
      elapsed_ms: 500
      effects.order.ids: [42]
      services.orders.deduplicated: 1
