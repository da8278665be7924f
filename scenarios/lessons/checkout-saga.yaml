name: checkout-saga
about: The stock is reserved and the payment is refused. The checkout says "failed" and keeps the stock.
latency: 2ms
services:
  checkout:
    steps:
      - {name: reserve, call: stock/reserve, timeout: 300ms}
      - {call: payments, timeout: 1s}
  stock:
    endpoints:
      reserve: {steps: [{work: 11ms}, {commit: reservation}]}
      release: {steps: [{work: 3ms}, {undo: reservation}]}
  payments:
    steps: [{work: 50ms}, {commit: charge}]
faults:
  - {kind: refuse, at: payments}
expect:
  outcome: failed
  elapsed_ms: 19
  effects.reservation.standing: 1
  violations: [honest_outcome]
variants:
  compensated:
    about: A cleanup releases the stock. It is a call like any other, so a second fault can stop it.
    set:
      services.checkout.cleanup: {budget: 5s, steps: [{call: stock/release, timeout: 300ms}]}
    expect:
      elapsed_ms: 19
      effects.reservation.undone: 1
      check.violations: [honest_outcome]
      check.fewest_faults.honest_outcome: 2
  release-overtakes-reserve:
    about: The release finds nothing to undo, and the delayed reservation comes after it.
    set:
      services.checkout.steps.reserve.on_unknown: fail
      services.checkout.cleanup: {budget: 5s, steps: [{call: stock/release, timeout: 300ms}]}
      faults: [{kind: delay_request, at: stock/reserve, by: 1s}]
    expect: {outcome: failed, effects.reservation.standing: 1, violations: [honest_outcome]}
  release-leaves-a-fence:
    about: The release leaves a mark, which turns the late reservation away.
    set:
      services.checkout.steps.reserve.on_unknown: fail
      services.checkout.cleanup: {budget: 5s, steps: [{call: stock/release, timeout: 300ms}]}
      services.stock.endpoints.release.steps.1.fence: true
      faults: [{kind: delay_request, at: stock/reserve, by: 1s}]
    expect: {outcome: failed, effects.reservation.committed: 0}
