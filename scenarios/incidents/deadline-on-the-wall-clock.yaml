# Source: https://github.com/openclaw/openclaw/pull/141071
# Reported: every setting; cuts at 503 and 1,501 ms, and at 1,001 and 1,000 ms after the fix.
# The ranges run from the exact figure to the measured one. Chosen here: the moment of the jump.
name: deadline-on-the-wall-clock
about: >-
  The time left for a request was worked out on the wall clock. When that clock was moved during
  start-up, a 1 s budget shrank or grew by the same amount.
services:
  client:
    budget: 1s
    clock: wall
    steps:
      - {name: start-up, work: 300ms}
      - {call: server}
  server:
    steps: [{work: 1m}]
faults:
  - {kind: clock_jump, at: client, time: 150ms, by: 500ms}
expect: {outcome: failed, elapsed_ms: {min: 500, max: 503}, calls.client.server.granted_ms: [200]}
variants:
  clock-set-back:
    about: Moved the other way, the clock hands out time that the budget does not have.
    set: {faults.0.by: -500ms}
    expect: {elapsed_ms: {min: 1500, max: 1501}, calls.client.server.granted_ms: [1200], violations: [within_budget]}
  fixed:
    about: Remaining time comes from the monotonic clock.
    set: {services.client.clock: monotonic}
    expect: {elapsed_ms: {min: 1000, max: 1001}, calls.client.server.granted_ms: [700]}
  fixed-and-set-back:
    about: The monotonic clock ignores this jump too.
    set: {services.client.clock: monotonic, faults.0.by: -500ms}
    expect: {elapsed_ms: 1000}
