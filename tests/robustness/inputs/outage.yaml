about: A small server that stalls once, for `capacity`.
workload: {rate: 40/s, arrivals: even, duration: 4s}
services:
  app:
    steps: [{call: store, timeout: 100ms, attempts: 2}]
  store:
    workers: 1
    steps: [{work: 10ms}]
faults:
  - {kind: hang, at: store, during: [1s, 1200ms]}
