# At least 99.5% of operations must succeed before the stall, and again from 20 s after it. You
# may change the call's `attempts`, `backoff`, `retry_budget` and `breaker`, and the database's
# `queue` and `queue_order`.
# Press Grade, or run: retrysim test weather-the-storm.yaml --against weather-the-storm.rubric.yaml
name: weather-the-storm
about: An exercise. Hide the everyday errors, and still recover from a stall.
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
# What the bug looks like. Delete this once you start to fix it; the rubric never reads it.
expect: {windows.before.success_rate: {min: 0.995}, windows.after.success_rate: {max: 0.01}}
