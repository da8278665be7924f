# From Marc Brooker, "Fixing retries with token buckets and circuit breakers" (2022). The post has
# graphs only; the figures in the comments come from running its program, retry_sim in
# mbrooker/simulator_example at bbfe394. Where the two differ, this follows the program: the bucket
# gains on every call and not on every success, and the breaker counts from the start.
#
# A run has about 10,000 calls. Success is allowed 2 points either way, and attempts for each call
# 0.04, which are about four standard errors of the noisiest cell. A variant's number is the percentage
# of attempts that fail.
name: token-bucket-or-breaker
about: >-
  A hundred clients call a server whose attempts fail at random. Plain retries succeed most and
  add most load, a breaker gives up early, and a token bucket lies between them.
x-policies:
  bucket: &bucket
    call: server
    attempts: unlimited
    retry_budget: {tokens: 5, threshold: 1, call_refund: 0.1, success_refund: 0}
  breaker: &breaker
    call: server
    retries: 3
    retry_budget: {ratio: 10%, window: forever, counts: failures}
workload: {rate: 1000/s, duration: 10s}
services:
  client:
    replicas: 100  # each has a bucket or a breaker of its own
    balance: random
    steps:
      - call: server
  server:
    latency: {exponential: 10ms}
faults:
  - {kind: fail, at: server, probability: 20%}
expect:
  success_rate: {min: 0.779, max: 0.819}  # 79.9%
  services.server.amplification: {min: 1, max: 1.04}  # 1.000
variants:
  three-retries-20:
    set: {services.client.steps.server.retries: 3}
    expect:
      success_rate: {min: 0.978, max: 1}  # 99.8%
      services.server.amplification: {min: 1.209, max: 1.289}  # 1.249
  bucket-20:
    set: {services.client.steps: [*bucket]}
    expect:
      success_rate: {min: 0.884, max: 0.924}  # 90.4%
      services.server.amplification: {min: 1.095, max: 1.175}  # 1.135
  breaker-20:
    set: {services.client.steps: [*breaker]}
    expect:
      success_rate: {min: 0.78, max: 0.82}  # 80.0%
      services.server.amplification: {min: 1, max: 1.044}  # 1.004
  no-retries-1:
    set: {faults.0.probability: 1%}
    expect:
      success_rate: {min: 0.97, max: 1}  # 99.0%
      services.server.amplification: {min: 1, max: 1.04}  # 1.000
  three-retries-1:
    set: {services.client.steps.server.retries: 3, faults.0.probability: 1%}
    expect:
      success_rate: {min: 0.98, max: 1}  # 100%
      services.server.amplification: {min: 1, max: 1.05}  # 1.010
  bucket-1:
    set: {services.client.steps: [*bucket], faults.0.probability: 1%}
    expect:
      success_rate: {min: 0.98, max: 1}  # 100%
      services.server.amplification: {min: 1, max: 1.05}  # 1.010
  breaker-1:
    set: {services.client.steps: [*breaker], faults.0.probability: 1%}
    expect:
      success_rate: {min: 0.979, max: 1}  # 99.9%
      services.server.amplification: {min: 1, max: 1.049}  # 1.009
  no-retries-5:
    set: {faults.0.probability: 5%}
    expect:
      success_rate: {min: 0.932, max: 0.972}  # 95.2%
      services.server.amplification: {min: 1, max: 1.04}  # 1.000
  three-retries-5:
    set: {services.client.steps.server.retries: 3, faults.0.probability: 5%}
    expect:
      success_rate: {min: 0.98, max: 1}  # 100%
      services.server.amplification: {min: 1.013, max: 1.093}  # 1.053
  bucket-5:
    set: {services.client.steps: [*bucket], faults.0.probability: 5%}
    expect:
      success_rate: {min: 0.98, max: 1}  # 100%
      services.server.amplification: {min: 1.013, max: 1.093}  # 1.053
  breaker-5:
    set: {services.client.steps: [*breaker], faults.0.probability: 5%}
    expect:
      success_rate: {min: 0.967, max: 1}  # 98.7%
      services.server.amplification: {min: 1, max: 1.079}  # 1.039
  no-retries-10:
    set: {faults.0.probability: 10%}
    expect:
      success_rate: {min: 0.878, max: 0.918}  # 89.8%
      services.server.amplification: {min: 1, max: 1.04}  # 1.000
  three-retries-10:
    set: {services.client.steps.server.retries: 3, faults.0.probability: 10%}
    expect:
      success_rate: {min: 0.98, max: 1}  # 100%
      services.server.amplification: {min: 1.073, max: 1.153}  # 1.113
  bucket-10:
    set: {services.client.steps: [*bucket], faults.0.probability: 10%}
    expect:
      success_rate: {min: 0.972, max: 1}  # 99.2%
      services.server.amplification: {min: 1.063, max: 1.143}  # 1.103
  breaker-10:
    set: {services.client.steps: [*breaker], faults.0.probability: 10%}
    expect:
      success_rate: {min: 0.905, max: 0.945}  # 92.5%
      services.server.amplification: {min: 1, max: 1.071}  # 1.031
  no-retries-50:
    set: {faults.0.probability: 50%}
    expect:
      success_rate: {min: 0.478, max: 0.518}  # 49.8%
      services.server.amplification: {min: 1, max: 1.04}  # 1.000
  three-retries-50:
    set: {services.client.steps.server.retries: 3, faults.0.probability: 50%}
    expect:
      success_rate: {min: 0.916, max: 0.956}  # 93.6%
      services.server.amplification: {min: 1.846, max: 1.926}  # 1.886
  bucket-50:
    set: {services.client.steps: [*bucket], faults.0.probability: 50%}
    expect:
      success_rate: {min: 0.548, max: 0.588}  # 56.8%
      services.server.amplification: {min: 1.102, max: 1.182}  # 1.142
  breaker-50:
    set: {services.client.steps: [*breaker], faults.0.probability: 50%}
    expect:
      success_rate: {min: 0.481, max: 0.521}  # 50.1%
      services.server.amplification: {min: 1, max: 1.04}  # 1.000
  # The same 100 calls a second, shared by more and more clients. Each then calls too seldom to
  # empty its bucket, which stops holding retries back. Ten times the clients at ten times the rate
  # make ten such runs at once.
  bucket-in-10-clients:
    set: {services.client.steps: [*bucket], services.client.replicas: 100}
    expect:
      success_rate: {min: 0.883, max: 0.923}  # 90.3%
      services.server.amplification: {min: 1.094, max: 1.174}  # 1.134
  bucket-in-100-clients:
    set: {services.client.steps: [*bucket], services.client.replicas: 1000}
    expect:
      success_rate: {min: 0.97, max: 1}  # 99.0%
      services.server.amplification: {min: 1.192, max: 1.272}  # 1.232
  bucket-in-1000-clients:
    set: {services.client.steps: [*bucket], services.client.replicas: 10000}
    expect:
      success_rate: {min: 0.979, max: 1}  # 99.9%
      services.server.amplification: {min: 1.207, max: 1.287}  # 1.247
