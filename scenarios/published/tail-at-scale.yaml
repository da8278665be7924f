# From Jeffrey Dean and Luiz André Barroso, "The Tail at Scale" (Communications of the ACM, 2013),
# as secondary sources quote it. The figures also follow from arithmetic.
#
# An operation succeeds here if it is quick. Each share is allowed four standard errors.
name: tail-at-scale
about: >-
  A server takes 10 ms, but a second once in 100. A request that waits for 100 such servers is slow
  1 - 0.99^100 = 63.4% of the time.
workload: {rate: 10/s, operations: 2000}
services:
  root:
    budget: 500ms
    steps:
      - parallel: [{call: leaf, copies: 100}]
  leaf:
    steps:
      - work: {mix: [{weight: 99, value: 10ms}, {weight: 1, value: 1s}]}
expect:
  success_rate: {min: 0.323, max: 0.409}  # 0.99^100 = 0.366
variants:
  one-server:
    about: On its own, a server is slow 1% of the time.
    set: {services.root.steps.0.parallel.0.copies: 1}
    expect:
      success_rate: {min: 0.981, max: 0.999}
  rare-but-wide:
    about: Slow once in 10,000, but with 2,000 servers 1 - 0.9999^2000 = 18.1% of requests are.
    set:
      workload.operations: 400
      services.root.steps.0.parallel.0.copies: 2000
      services.leaf.steps.0.work: {mix: [{weight: 9999, value: 10ms}, {weight: 1, value: 1s}]}
    expect:
      success_rate: {min: 0.742, max: 0.896}  # 0.819
