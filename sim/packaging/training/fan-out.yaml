about: A closed loop of users, each of whose pages asks every shard.
latency: {uniform: [200us, 900us]}
workload: {users: 40, think: {exponential: 300ms}, duration: 25s}
services:
  page:
    steps:
      - parallel: [{call: shard, copies: 24, timeout: 120ms, attempts: 2}]
      - work: 1ms
  shard:
    replicas: 24
    workers: 2
    steps: [{work: {mix: [{weight: 98, value: 3ms}, {weight: 2, value: 70ms}]}}]
