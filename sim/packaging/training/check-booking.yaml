about: Every placement of three faults on a write that passes through two retrying layers.
latency: 1ms
services:
  app:
    steps: [{call: booking, budget: 6s, timeout: 2s, attempts: 2, key: per_call, propagate: true}]
  booking:
    dedupe: true
    steps:
      - {call: seats, timeout: 100ms, attempts: 2, fallback: {label: any seat}}
      - {call: payments, timeout: 400ms, attempts: 3, backoff: 20ms, key: forward}
      - commit: ticket
  seats:
    steps: [{work: 5ms}]
  payments:
    dedupe: true
    steps: [{work: 30ms}, {commit: charge}]
check: {max_faults: 3}
