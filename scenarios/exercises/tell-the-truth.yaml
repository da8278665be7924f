# When one message is lost or late, the traveller must hear "success" or "failed" within 3 s, and
# it must be true. Only a second fault or a dead link excuses "unknown". You may change the call's
# `key`, `reconcile` and `on_unknown`.
# Press Grade, or run: retrysim test tell-the-truth.yaml --against tell-the-truth.rubric.yaml
name: tell-the-truth
about: An exercise. Give a definite answer within three seconds, and never a false one.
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
# What the bug looks like. Delete this once you start to fix it; the rubric never reads it.
expect: {outcome: failed, effects.seat.standing: 1, violations: [honest_outcome]}
