name: hedge-options
about: A hedge that heeds any result lets one quick error end a call whose first attempt was about to succeed.
latency: 1ms
services:
  app:
    steps:
      - call: search
        timeout: 1s
        attempts: 3
        retry_on: [refused, rejected]
        hedge: {after: 50ms, heed: any}   # as in gRPC: a result that is not listed is fatal
  search:
    steps: [{work: 70ms}]
faults:
  - {kind: error, at: search, nth: 2}
expect: {outcome: failed, elapsed_ms: 52, calls.app.search.results: [abandoned, error]}
variants:
  fixed:
    about: The error is listed, so it starts the next attempt and the first one wins.
    set: {services.app.steps.search.retry_on: [refused, rejected, error]}
    expect: {outcome: success, elapsed_ms: 72, calls.app.search.started_ms: [0, 50, 52]}
  heed-the-newest:
    about: By default, a call waits for the attempts that are still open.
    set: {services.app.steps.search.hedge: 50ms}
    expect: {outcome: success, elapsed_ms: 72, calls.app.search.results: [ok, error]}
  after-the-backoff:
    about: As in Envoy, a hedge can wait out the backoff as well.
    set:
      services.app.steps.search.hedge: {after: 50ms, backoff: true}
      services.app.steps.search.backoff: 15ms
      faults: []
    expect: {calls.app.search.started_ms: [0, 65]}
