# From "Site Reliability Engineering" (Google), chapter 21, "Handling Overload", as secondary sources
# quote it. The first figure is exact, and the second is allowed 0.01 either way.
name: retry-budget-caps-load
about: With three attempts for each request, a backend that rejects all gets three times the load.
workload: {rate: 100/s, duration: 60s}
services:
  client:
    steps: [{call: backend, attempts: 3}]
  backend:
    steps: [{work: 10ms}]
faults:
  - {kind: throttle, at: backend}
expect:
  services.backend.amplification: 3
variants:
  ten-percent-budget:
    about: A client that holds its retries to 10% of its requests adds only that.
    set: {services.client.steps.backend.retry_budget: {ratio: 10%}}
    expect:
      services.backend.amplification: {min: 1.09, max: 1.11}
