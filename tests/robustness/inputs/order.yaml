about: One operation, with a violation to explain and a variant that mends it.
services:
  client:
    steps: [{call: orders, budget: 2s, timeout: 500ms, attempts: 2}]
  orders:
    steps: [{work: 20ms}, {commit: order}]
faults:
  - {kind: drop_response, at: orders, nth: 1}
check: {max_faults: 1, kinds: [drop_response, late_request]}
expect:
  effects.order.ids: [1]
variants:
  with-key:
    set: {services.client.steps.orders.key: per_call, services.orders.dedupe: true}
