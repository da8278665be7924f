name: pay-once
latency: 5ms
services:
  app:
    steps:
      - {call: checkout, timeout: 3s, attempts: 2, key: per_call}
  checkout:
    steps:
      - {call: sdk, key: forward}
  sdk:
    local: true
    steps:
      - {call: payments, timeout: 500ms, attempts: 3, key: forward}
  payments:
    dedupe: true
    steps: [{work: 80ms}, {commit: charge}]
faults:
  - {kind: drop_response, at: checkout, nth: 1}
