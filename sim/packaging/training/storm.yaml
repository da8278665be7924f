about: A stall fills the queue, and retries keep it full.
workload: {rate: 1500/s, duration: 25s}
services:
  web:
    steps: [{call: store, timeout: 400ms, attempts: 3, backoff: {base: 50ms, jitter: full}}]
  store:
    workers: 10
    steps: [{work: 5ms}]
faults:
  - {kind: hang, at: store, during: [8s, 11s]}
