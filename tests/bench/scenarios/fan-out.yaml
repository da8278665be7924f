name: fan-out
about: Each search asks 100 shards, and waits for them all.
latency: 250us
workload: {rate: 100/s, operations: 10000}
services:
  search:
    steps:
      - parallel: [{call: shard, copies: 100, timeout: 300ms, attempts: 2}]
  shard:
    replicas: 100
    workers: 4
    steps: [{work: {lognormal: {p50: 5ms, p99: 60ms}}}]
