# This scenario names another file, so run it where it lies and not from standard input.
include: ../lessons/who-makes-the-key.yaml
name: include-a-topology
about: The services of another scenario meet a new fault. The shop crashes after the payment.
faults:
  - {kind: crash, at: shop, nth: 1, after: payments}
expect: {effects.charge.standing: 2, violations: [no_duplicate_effects]}
variants:
  fixed:
    about: A variant reaches included settings by their usual paths.
    set: {services.app.steps.shop.key: per_call, services.shop.steps.payments.key: forward}
    expect: {outcome: success, elapsed_ms: 80, effects.charge.standing: 1}
