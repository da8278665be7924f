name: double-click
about: The user clicks twice. The shop makes a new key for each click, so its dedupe sees two payments.
latency: 5ms
double_click: 150ms
services:
  shop:
    steps:
      - {call: payments, timeout: 1s, key: per_call}
  payments:
    dedupe: true
    steps: [{work: 300ms}, {commit: charge}]
expect:
  outcome: success
  elapsed_ms: 310
  effects.charge.standing: 2
  violations: [no_duplicate_effects]
variants:
  fixed:
    about: The form holds a key, which both clicks send and the shop hands on.
    set: {double_click: {after: 150ms, key: true}, services.shop.steps.payments.key: forward}
    expect: {effects.charge.standing: 1, services.payments.deduplicated: 1}
  first-click-fails:
    about: The key prevents a second charge. It does not stop the second click from paying after the first failed.
    set:
      double_click: {after: 150ms, key: true}
      services.shop.steps.payments.key: forward
      faults: [{kind: refuse, at: payments, nth: 1}]
    expect:
      outcome: failed
      violations: [honest_outcome]
      check.violations: [honest_outcome]
      check.worst.standing.charge: 1
