# From Bronson, Aghayev, Charapko and Zhu, "Metastable Failures in Distributed Systems" (HotOS 2021,
# section 2.1), as secondary sources quote it. It is a worked example with no model of the server;
# this one is a queue that is served at 300 a second and never drops work.
#
# Counts of requests are allowed four standard deviations of their Poisson arrivals.
name: metastable-failure
about: >-
  A database that can serve 300 queries a second gets 280. After a ten-second outage every query
  times out and is retried, so it gets 560 and serves none in time, for good.
workload: {rate: 280/s, duration: 240s}
windows: {before: [0, 25s], after: [180s, 240s]}
services:
  web:
    steps:
      - {call: db, timeout: 1s, retries: 1}
  db:
    workers: 3
    steps:
      - work: 10ms
faults:
  # What is sent during the outage is held, and arrives at once when it ends.
  - {kind: delay_request, at: db, during: [30s, 40s]}
expect:
  windows.before.success_rate: 1
  windows.before.latency_ms.p50: {max: 100ms}
  windows.after.success_rate: 0
  windows.after.services.db.requests: {min: 32560, max: 34640}  # 560 a second for 60 s
  recovery.recovered: false
variants:
  # With each query sent twice, the backlog shrinks only below 150 a second.
  demand-under-150:
    set: {workload.rate: 130/s}
    expect: {windows.after.success_rate: 1, recovery.recovered: true}
  demand-over-150:
    set: {workload.rate: 160/s}
    expect: {windows.after.success_rate: 0, recovery.recovered: false}
  # At 280 a second, it shrinks only with fewer than 20 retries a second.
  retries-under-20:
    about: 2% of the calls is 5.6 retries a second, and the backlog takes about 200 s to clear.
    set:
      services.web.steps.db.retry_budget: {ratio: 2%}
      workload.duration: 420s
      windows.after: [360s, 420s]
    expect: {windows.after.success_rate: 1, recovery.recovered: true}
  retries-over-20:
    about: 10% of the calls is 28 retries a second.
    set:
      services.web.steps.db.retry_budget: {ratio: 10%}
      workload.duration: 420s
      windows.after: [360s, 420s]
    expect: {windows.after.success_rate: 0, recovery.recovered: false}
