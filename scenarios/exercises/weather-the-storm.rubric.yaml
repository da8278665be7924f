name: weather-the-storm
about: The rubric of the exercise weather-the-storm.
permitted:
  - services.web.steps.db.attempts
  - services.web.steps.db.backoff
  - services.web.steps.db.retry_budget
  - services.web.steps.db.breaker
  - services.db.queue
  - services.db.queue_order
workload: {rate: 70/s, duration: 120s}
windows: {before: [0, 28s], after: [60s, 120s]}
services:
  web:
    steps:
      - {call: db, timeout: 1s, attempts: 3}
  db:
    workers: 1
    steps: [{work: 10ms}]
faults:
  - {kind: error, at: db, probability: 3%}
  - {kind: hang, at: db, during: [30s, 40s]}
expect: &served
  windows.before.success_rate: {min: 0.995}
  windows.after.success_rate: {min: 0.995}
  success_latency_ms.p99: {max: 4s}
variants:
  other-luck:
    set: {seed: 2}
    expect: *served
  longer-stall:
    set: {faults.1.during: [30s, 50s], windows.after: [70s, 120s]}
    expect: *served
