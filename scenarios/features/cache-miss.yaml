name: cache-miss
about: The timeout was chosen from the usual 5 ms, so each of the 10% of requests that miss the cache fails.
workload: {rate: 100/s, operations: 10000}
services:
  app:
    steps:
      - {call: catalog, timeout: 50ms}
  catalog:
    steps:
      - work: 5ms
      - {call: db, probability: 10%}
  db:
    steps: [{work: 80ms}]
expect: {success_rate: {min: 0.888, max: 0.912}, services.db.requests: {min: 880, max: 1120}}
variants:
  fixed:
    about: The timeout covers the slow path.
    set: {services.app.steps.catalog.timeout: 200ms}
    expect: {success_rate: 1, latency_ms.mean: {min: 12, max: 14}}
