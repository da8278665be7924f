name: pay-once
about: The rubric of the exercise pay-once.
permitted: [services.*.steps.*.key, services.*.steps.*.attempts, services.*.dedupe]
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
expect: {outcome: success, effects.charge.standing: 1, check.violations: []}
variants:
  any-one-fault-is-survived:
    set: {check: {max_faults: 1, kinds: [refuse, drop_request, drop_response, reset, crash]}}
    expect: {check.outcomes: [success]}
  a-retry-comes-a-day-late:
    set: {faults: [{kind: delay_request, at: checkout, nth: 1, by: 1d}]}
    expect: {outcome: success, effects.charge.standing: 1}
  payments-has-two-replicas:
    set: {services.payments.replicas: 2}
    expect: {outcome: success, effects.charge.standing: 1}
