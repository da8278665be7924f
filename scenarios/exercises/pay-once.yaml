# Make every click charge the card exactly once, and still succeed when replies are lost. You may
# change each call's `key` and `attempts`, and each service's `dedupe`.
# Press Grade, or run: retrysim test pay-once.yaml --against pay-once.rubric.yaml
name: pay-once
about: An exercise. One click must make one charge, whichever reply is lost and whatever crashes.
latency: 5ms
services:
  app:
    steps:
      - {call: checkout, timeout: 3s, attempts: 2}
  checkout:
    steps:
      - {call: sdk}
  sdk:
    local: true
    steps:
      - {call: payments, timeout: 500ms, attempts: 3, key: per_call}
  payments:
    dedupe: {atomic: false}
    steps: [{work: 80ms}, {commit: charge}]
faults:
  - {kind: drop_response, at: checkout, nth: 1}
# What the bug looks like. Delete this once you start to fix it; the rubric never reads it.
expect: {effects.charge.standing: 2, violations: [no_duplicate_effects]}
