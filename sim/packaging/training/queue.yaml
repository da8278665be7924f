about: Operations queue for a few workers and call nobody.
workload: {rate: 170/s, operations: 400000}
services:
  printer:
    workers: 2
    steps: [{work: {exponential: 10ms}}]
