name: client-settings
about: The settings that describe real clients' waits and statuses. Each answer on arrival takes 2 ms.
latency: 1ms
services:
  app:
    steps: [{call: db, attempts: 4, backoff: {base: 10ms}}]
  db:
    steps: [{work: 10ms}]
faults:
  - {kind: error, at: db}
expect: {calls.app.db.started_ms: [0, 12, 34, 76]}
variants:
  wait-only-after-some-results:
    set:
      services.app.steps.db.backoff: {base: 10ms, factor: 1, after: [refused]}
      faults: [{kind: error, at: db, nth: [1, 3]}, {kind: refuse, at: db, nth: 2}]
    expect: {calls.app.db.started_ms: [0, 2, 14, 16]}
  list-is-capped:
    set: {services.app.steps.db.backoff: {list: [5ms, 1s], max: 20ms}}
    expect: {calls.app.db.started_ms: [0, 7, 29, 51]}
  cap-before-jitter:
    set: {services.app.steps.db.backoff: {base: 10ms, max: 30ms, jitter: [2, 2]}}
    expect: {calls.app.db.started_ms: [0, 22, 64, 126]}
  cap-after-jitter:
    set: {services.app.steps.db.backoff: {base: 10ms, max: 30ms, jitter: [2, 2], cap: after_jitter}}
    expect: {calls.app.db.started_ms: [0, 22, 54, 86]}
  retry-after-restarts-the-backoff:
    set:
      services.app.steps.db.retry_after: {mode: replace, restart_backoff: true}
      faults: [{kind: error, at: db, nth: [1, 3]}, {kind: throttle, at: db, nth: 2, retry_after: 5ms}]
    expect: {calls.app.db.started_ms: [0, 12, 19, 31]}
  retry-after-is-jittered:
    set: {services.app.steps.db.retry_after: {jitter: [1.5, 1.5]}, faults.0.retry_after: 100ms}
    expect: {calls.app.db.started_ms: [0, 152, 304, 456]}
  retry-after-at-the-cap-is-not-over-it:
    set: {services.app.steps.db.retry_after: {max: 100ms, over_max: stop}, faults.0.retry_after: 100ms}
    expect: {calls.app.db.attempts: 4}
  retried-because-it-asks-for-a-wait:
    set:
      services.app.steps.db.retry_on: [retry_after]
      faults: [{kind: fail, at: db, nth: 1, retry_after: 50ms}, {kind: throttle, at: db, nth: 2}]
    expect: {calls.app.db.started_ms: [0, 52], calls.app.db.results: [failed, rejected]}
  result-name-covers-every-status:
    set: {services.app.steps.db.retry_on: [error], faults.0.status: 504}
    expect: {calls.app.db.attempts: 4}
  other-status-is-not-retried:
    set: {services.app.steps.db.retry_on: [502], faults.0.status: 504}
    expect: {calls.app.db.attempts: 1}
  status-covers-a-bare-result:
    set: {services.app.steps.db.retry_on: [502]}
    expect: {calls.app.db.attempts: 4}
  status-does-not-cover-a-reset:
    set: {services.app.steps.db.retry_on: [5xx], faults.0.kind: reset}
    expect: {calls.app.db.attempts: 1}
  a-read-is-a-get:
    set: {services.app.steps.db.retry_methods: [GET]}
    expect: {calls.app.db.attempts: 4}
  post-is-not-retried-once-it-was-sent:
    set: {services.app.steps.db.retry_methods: [GET], services.app.steps.db.method: POST, faults.0.kind: throttle}
    expect: {calls.app.db.attempts: 1}
  one-attempt-for-each-replica:
    set: {services.app.steps.db.attempts: replicas, services.db.replicas: 3}
    expect: {calls.app.db.attempts: 3}
  last-attempt-is-not-timed:
    set: {services.app.steps.db: {call: db, attempts: 2, timeout: 5ms, time_last_attempt: false}, faults: []}
    expect: {outcome: success, calls.app.db.granted_ms: [5, null]}
  open-breaker-spends-attempts:
    about: The breaker is open from 2 to 32 ms. It stops the attempt at 12 ms, and admits the next.
    set:
      services.app.steps.db.backoff: {list: [10ms, 25ms]}
      services.app.steps.db.breaker: {failure_rate: 100%, window: 1, open_for: 30ms, when_open: retry}
      faults.0.nth: 1
    expect: {outcome: success, calls.app.db.started_ms: [0, 37], calls.app.db.breaker.blocked: 1, calls.app.db.breaker.closed: 1}
  breaker-counts-only-what-it-lists:
    set: {services.app.steps.db.breaker: {failure_rate: 100%, window: 1, open_for: 1h, failure_on: [timeout]}}
    expect: {calls.app.db.attempts: 4, calls.app.db.breaker.opened: 0}
  ok-gives-back-what-the-retry-cost:
    set:
      services.app.steps.db: {call: db, attempts: 2, repeat: 3, retry_budget: {tokens: 5, retry_cost: 5, refund_retry: true}}
      faults.0.nth: [1, 3, 5]
    expect: {outcome: success, calls.app.db.attempts: 6}
  each-call-earns-tokens:
    about: The first, third and fifth calls find a whole token.
    set:
      services.app.steps.db: {call: db, attempts: 2, repeat: 5, retry_budget: {tokens: 1, call_refund: 0.5}, fallback: {label: none}}
    expect: {calls.app.db.attempts: 8, calls.app.db.retries_denied: 2}
  redelivery-waits-for-the-lease:
    set: {services.app.steps.db: {call: db, redeliver_after: 100ms}, faults.0.nth: [1, 2]}
    expect: {outcome: success, calls.app.db.started_ms: [0, 100, 200]}
