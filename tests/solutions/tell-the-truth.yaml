name: tell-the-truth
latency: 20ms
services:
  site:
    budget: 3s
    steps:
      - {call: bookings, timeout: 1s, key: per_call, reconcile: {budget: 1500ms, wait: true, if_absent: fence}}
  bookings:
    steps: [{work: 200ms}, {commit: seat}]
faults:
  - {kind: drop_response, at: bookings, nth: 1}
