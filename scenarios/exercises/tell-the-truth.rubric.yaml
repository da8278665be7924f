name: tell-the-truth
about: The rubric of the exercise tell-the-truth.
permitted:
  - services.site.steps.bookings.key
  - services.site.steps.bookings.reconcile
  - services.site.steps.bookings.on_unknown
latency: 20ms
services:
  site:
    budget: 3s
    steps:
      - {call: bookings, timeout: 1s, on_unknown: fail}
  bookings:
    steps: [{work: 200ms}, {commit: seat}]
faults:
  - {kind: drop_response, at: bookings, nth: 1}
expect: {outcome: success, effects.seat.standing: 1, check.violations: []}
variants:
  the-request-is-late:
    set: {faults: [{kind: delay_request, at: bookings, nth: 1, by: 10s}]}
    expect: {outcome: failed, effects.seat.standing: 0}
  any-one-fault-gets-a-definite-answer:
    set: {check: {max_faults: 1, kinds: [drop_request, drop_response, reset, late_request, stall, crash]}}
    expect: {check.outcomes: [failed, success]}
