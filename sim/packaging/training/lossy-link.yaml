about: A busy service behind a link that loses a few messages, with timeouts and jittered retries.
latency: 2ms
workload: {rate: 900/s, operations: 300000}
services:
  app:
    steps: [{call: search, timeout: 250ms, attempts: 4, backoff: {base: 20ms, jitter: equal}}]
  search:
    workers: 24
    steps: [{work: {lognormal: {p50: 15ms, p99: 90ms}}}]
faults:
  - {kind: drop_request, at: search, probability: 0.5%}
  - {kind: drop_response, at: search, probability: 1.5%}
