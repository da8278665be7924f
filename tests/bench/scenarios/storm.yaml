name: storm
about: The database stalls for a minute, and over a million requests queue for it.
latency: 1ms
workload: {rate: 6000/s, duration: 70s}
services:
  web:
    steps: [{call: db, timeout: 500ms, attempts: 3, backoff: {base: 100ms, jitter: full}}]
  db:
    workers: 16
    steps: [{work: {exponential: 2ms}}]
faults:
  - {kind: hang, at: db, during: [5s, 65s]}
