name: contention
about: A database lets 50 queries in at once, and each slows the others down until they time out.
workload: {burst: 50}
services:
  app:
    steps:
      - {call: db, timeout: 200ms}
  db:
    contention: {above: 10, per_extra: 2}   # the 20th query takes 1 + 2 x 10 times as long
    steps: [{work: 10ms}]
expect: {operations.success: 19}
variants:
  fixed:
    about: Ten at a time get through all 50 in five rounds of 10 ms.
    set: {services.db.workers: 10}
    expect: {operations.success: 50, latency_ms.mean: 30}
