name: dedupe-lease
about: A handler marks its key as in use and crashes. The mark outlives it, and turns every retry away.
latency: 1ms
services:
  shop:
    steps:
      - {call: payments, timeout: 5s, attempts: 4, backoff: 2s, key: per_call}
  payments:
    dedupe: {in_flight: reject, atomic: false, lease: 1h}
    steps: [{name: authorize, work: 1s}, {commit: charge}]
faults:
  - {kind: crash, at: payments, nth: 1, after: authorize}
expect:
  outcome: unknown
  calls.shop.payments.results: [reset, conflict, conflict, conflict]
  effects.charge.standing: 0
variants:
  fixed:
    about: The lease is longer than the work and shorter than the retries.
    set: {services.payments.dedupe.lease: 4s}
    expect: {outcome: success, calls.shop.payments.results: [reset, conflict, ok], effects.charge.standing: 1}
  lease-runs-out:
    about: A slow handler outlives that lease, and a retry runs beside it.
    set: {services.payments.dedupe.lease: 4s, faults: [{kind: slow, at: payments, nth: 1, factor: 10}]}
    expect: {effects.charge.standing: 2, violations: [no_duplicate_effects]}
  lease-and-transaction:
    about: Only a key that is written with the charge is safe whatever the timing.
    set:
      services.payments.dedupe: {in_flight: reject, lease: 4s}
      faults: [{kind: slow, at: payments, nth: 1, factor: 10}]
    expect: {effects.charge.standing: 1, check.violations: []}
