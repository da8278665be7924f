# The page must be drawn within its budget whatever happens below it, with real results whenever
# the index needs 800 ms or less. The index must not work for more than a second. You may change
# each call's `timeout`, `clamp`, `reserve`, `propagate` and `cancel`, and `abort_on` at search
# and index.
# Press Grade, or run: retrysim test keep-the-deadline.yaml --against keep-the-deadline.rubric.yaml
name: keep-the-deadline
about: An exercise. Answer within one second, and leave no work running behind the answer.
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
# What the bug looks like. Delete this once you start to fix it; the rubric never reads it.
expect: {elapsed_ms: 2100, violations: [no_attempt_at_zero_budget, within_budget]}
