name: observed-latency
about: The dashboard says that api takes 100 ms. Written as its own work, that counts db's 60 ms twice.
workload: {rate: 100/s, operations: 5000}
services:
  app:
    steps:
      - {call: api, timeout: 150ms}
  api:
    steps:
      - work: {uniform: [80ms, 120ms]}
      - call: db
  db:
    steps: [{work: 60ms}]
expect: {success_rate: {min: 0.22, max: 0.28}}   # only the draws from 80 to 90 ms fit
variants:
  fixed:
    about: '`observed` is the time of the whole handler, so its own work comes to 20 to 60 ms.'
    set: {services.api.steps.0.work: {observed: {uniform: [80ms, 120ms]}}}
    expect: {success_rate: 1, services.api.latency_ms.p50: {min: 97, max: 103}}
