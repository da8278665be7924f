about: Writes under keys and budgets, a hedged read, a breaker with a fallback, and an outage.
latency: 500us
workload: {rate: 300/s, duration: 100s}
windows: {outage: [40s, 45s]}
services:
  checkout:
    budget: 2s
    steps:
      - parallel:
          - {call: prices, timeout: 200ms, attempts: 2, hedge: 25ms, cancel: true}
          - call: offers
            timeout: 80ms
            breaker: {failure_rate: 50%, window: 20, open_for: 1s}
            fallback: {label: no offers}
      - call: orders
        timeout: 600ms
        attempts: 3
        key: per_call
        propagate: true
        retry_budget: {tokens: 50}
  prices:
    replicas: 3
    workers: 4
    abort_on: [cancel]
    steps: [{work: {percentiles: {p50: 4ms, p99: 40ms, max: 300ms}}}]
  offers:
    steps: [{work: {uniform: [2ms, 20ms]}}]
  orders:
    dedupe: true
    abort_on: [deadline]
    steps:
      - work: 2ms
      - {call: ledger, timeout: 150ms, attempts: 2, backoff: 5ms, key: forward, propagate: true}
      - commit: order
  ledger:
    dedupe: true
    workers: 10
    queue: 100
    steps: [{work: {exponential: 12ms}}, {commit: entry}]
faults:
  - {kind: error, at: offers, during: [40s, 45s]}
  - {kind: reset, at: orders, probability: 1%}
  - {kind: drop_response, at: ledger, probability: 1%}
