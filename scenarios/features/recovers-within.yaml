name: recovers-within
about: A ten-second stall leaves a backlog of 900 requests, which drains at only 100 - 90 a second.
workload: {rate: 90/s, arrivals: even, duration: 200s}
invariants: {recovers_within: 20s}
services:
  web:
    steps:
      - {call: db, timeout: 1s}
  db:
    workers: 1
    steps: [{work: 10ms}]
faults:
  - {kind: hang, at: db, during: [30s, 40s]}
expect: {violations: [recovers_within]}
variants:
  patient:
    about: The backlog is short enough again after about 80 s.
    set: {invariants.recovers_within: 100s}
    expect: {invariants.recovers_within: held}
  fixed:
    about: A short queue has no backlog to drain.
    set: {services.db.queue: 50}
    expect: {invariants.recovers_within: held}
