name: proxies
about: What a client learns through a proxy that passes results on.
latency: 1ms
services:
  app:
    steps: [{call: proxy}]
  proxy:
    passthrough: true
    steps: [{call: db, timeout: 100ms}]
  db:
    steps: [{work: 10ms}, {commit: row}]
expect: {outcome: success, elapsed_ms: 14}
variants:
  rejection:
    set: {faults: [{kind: throttle, at: db}]}
    expect: {outcome: failed, calls.app.proxy.results: [rejected]}
  error:
    set: {faults: [{kind: error_after_commit, at: db}]}
    expect: {outcome: unknown, calls.app.proxy.results: [error]}
  timeout-stays-in-doubt:
    set: {faults: [{kind: drop_response, at: db}]}
    expect: {outcome: unknown, elapsed_ms: 102}
  last-result-hides-an-earlier-doubt:
    about: A real proxy hands on its last upstream's answer, so a retrying one can make `failed` a lie.
    set: {services.proxy.steps.db.attempts: 2, faults: [{kind: reset, at: db, nth: 1}, {kind: throttle, at: db, nth: 2}]}
    expect: {calls.app.proxy.results: [rejected], outcome: failed, violations: [honest_outcome]}
  made-up-status-can-be-changed:
    set:
      services.app.steps.proxy: {call: proxy, attempts: 3, retry_on: [503]}
      services.proxy.passthrough: {refused: 503}
      faults: [{kind: refuse, at: db, nth: 1}, {kind: reset, at: db, nth: 2}]
    expect: {outcome: unknown, calls.app.proxy.attempts: 2}
  ejected-replica-is-skipped:
    set:
      services.app.steps.proxy: {call: proxy, repeat: 6, fallback: {label: skipped}}
      services.proxy.steps.db.eject: {after: 1, for: 1m}
      services.db.replicas: 2
      faults: [{kind: refuse, at: db, replica: 1}]
    expect: {calls.proxy.db.results: [refused, ok, ok, ok, ok, ok], calls.proxy.db.ejections: 1}
  only-a-share-is-ejected:
    set:
      services.app.steps.proxy: {call: proxy, repeat: 8, fallback: {label: skipped}}
      services.proxy.steps.db.eject: {after: 1, for: 1m, max_share: 50%}
      services.db.replicas: 4
      faults: [{kind: refuse, at: db}]
    expect: {calls.proxy.db.ejections: 2}
