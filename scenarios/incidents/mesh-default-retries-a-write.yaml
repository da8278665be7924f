# Source: https://github.com/istio/istio/issues/50506
# Reported: 2 retries by default, and a payout made twice.
# Chosen here: a reset as the trigger. Derived: the ceiling of 3 and the fixed figures.
name: mesh-default-retries-a-write
about: >-
  The application sent a payout once. Its route had no retry policy, so the sidecar applied the
  mesh's default and sent it again.
latency: 1ms
services:
  app:
    steps: [{call: sidecar}]
  sidecar:
    local: true
    steps: [{call: payouts, retries: 2, retry_on: [refused, reset, rejected], backoff: 25ms}]
  payouts:
    steps: [{work: 40ms}, {commit: payout}]
faults:
  - {kind: reset, at: payouts, nth: 1}
check: {max_faults: all, kinds: [refuse, reset]}
expect:
  outcome: success
  calls.app.sidecar.attempts: 1
  effects.payout.standing: 2
  violations: [no_duplicate_effects]
  check.violations: [no_duplicate_effects]
  check.fewest_faults.no_duplicate_effects: 1
  check.worst.standing.payout: 3
variants:
  fixed:
    about: The route turns retries off.
    set: {services.sidecar.steps.payouts.retries: 0}
    expect: {outcome: unknown, effects.payout.standing: 1, check.worst.standing.payout: 1}
  retry-only-what-never-arrived:
    about: A refused connection is safe to retry, and a reset is not.
    set: {services.sidecar.steps.payouts.retry_on: [refused]}
    expect: {outcome: unknown, check.worst.standing.payout: 1}
