name: keep-the-deadline
latency: 5ms
services:
  page:
    budget: 1s
    steps:
      - {call: search, reserve: 100ms, propagate: true, fallback: {label: popular-items}}
      - {name: draw, work: 100ms}
  search:
    steps:
      - work: 20ms
      - {call: index, timeout: 1500ms, attempts: 2, propagate: true}
  index:
    abort_on: [deadline]
    steps: [{work: 100ms}]
faults:
  - {kind: slow, at: index, factor: 100}
