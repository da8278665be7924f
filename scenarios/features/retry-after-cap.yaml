name: retry-after-cap
about: A server asks for an hour's pause, and an obedient client keeps its user waiting that long.
services:
  client:
    steps:
      - {call: api, timeout: 5s, attempts: 3, backoff: 2s}
  api:
    steps: [{work: 10ms}]
faults:
  - {kind: throttle, at: api, nth: 1, retry_after: 1h}
expect: {outcome: success, elapsed_ms: 3600010}
variants:
  fixed:
    about: Past a minute, give up and tell the user.
    set: {services.client.steps.api.retry_after: {max: 1m, over_max: stop}}
    expect: {outcome: failed, elapsed_ms: 0}
  wait-for-the-cap:
    about: Or come back early, after the minute.
    set: {services.client.steps.api.retry_after: {max: 1m, over_max: cap}}
    expect: {outcome: success, elapsed_ms: 60010}
  use-the-backoff:
    about: Or take an absurd request as none.
    set: {services.client.steps.api.retry_after: {max: 1m, over_max: backoff}}
    expect: {outcome: success, elapsed_ms: 2010}
  replace-the-backoff:
    about: With `replace`, a short Retry-After wins over a longer backoff.
    set: {services.client.steps.api.retry_after: replace, faults.0.retry_after: 500ms}
    expect: {outcome: success, elapsed_ms: 510}
