name: keep-the-deadline
about: The rubric of the exercise keep-the-deadline.
permitted:
  - services.*.steps.*.timeout
  - services.*.steps.*.clamp
  - services.*.steps.*.reserve
  - services.*.steps.*.propagate
  - services.*.steps.*.cancel
  - services.search.abort_on
  - services.index.abort_on
latency: 5ms
services:
  page:
    budget: 1s
    steps:
      - {call: search, timeout: 2s, clamp: false, fallback: {label: popular-items}}
      - {name: draw, work: 100ms}
  search:
    steps:
      - work: 20ms
      - {call: index, timeout: 1500ms, attempts: 2}
  index:
    steps: [{work: 100ms}]
faults:
  - {kind: slow, at: index, factor: 100}
expect: {outcome: degraded, services.index.work_ms: {max: 1000}, check.violations: []}
variants:
  slow-but-in-time:
    set: {faults.0.factor: 8}
    expect: {outcome: success, elapsed_ms: 940}
