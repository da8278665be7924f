name: ten-services
about: A checkout with three attempts on each edge, stable keys and a propagated budget.
latency: 1ms
x-call: &call {attempts: 3, backoff: {base: 10ms}, propagate: true}
services:
  app:
    budget: 10s
    steps:
      - {<<: *call, call: gateway, timeout: 3s, key: per_call}
  gateway:
    steps:
      - {<<: *call, call: auth, timeout: 100ms}
      - {<<: *call, call: checkout, timeout: 900ms, key: forward}
  auth:
    steps: [{work: 3ms}]
  checkout:
    steps:
      - {<<: *call, call: cart, timeout: 100ms}
      - parallel:
          - {<<: *call, call: prices, timeout: 80ms}
          - {<<: *call, call: offers, timeout: 50ms, fallback: {label: no offers}}
      - {<<: *call, call: orders, timeout: 250ms, key: forward}
  cart:
    steps: [{<<: *call, call: cache, timeout: 20ms}]
  cache:
    steps: [{work: 1ms}]
  prices:
    steps: [{work: 8ms}]
  offers:
    steps: [{work: 12ms}]
  orders:
    dedupe: true
    steps: [{work: 2ms}, {<<: *call, call: database, timeout: 60ms, key: forward}]
  database:
    dedupe: true
    steps: [{work: 6ms}, {commit: order}]
