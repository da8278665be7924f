# This scenario names another file, so run it where it lies and not from standard input.
name: policy-from-a-file
about: The call takes its policy from the deployed Istio route, which retries a write after a reset.
latency: 1ms
services:
  app:
    steps:
      - call: payouts
        policy: {from: deployed/payouts-routes.yaml, route: standard}
  payouts:
    steps: [{work: 40ms}, {commit: payout}]
faults:
  - {kind: reset, at: payouts, nth: 1}
expect: {outcome: success, effects.payout.standing: 2, violations: [no_duplicate_effects]}
variants:
  fixed:
    about: The other route retries only connections that failed.
    set: {services.app.steps.payouts.policy.route: careful}
    expect: {outcome: unknown, effects.payout.standing: 1, check.worst.standing.payout: 1}
