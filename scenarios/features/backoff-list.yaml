name: backoff-list
about: Four quick retries are all over long before a three-second failover is.
services:
  app:
    steps:
      - {call: db, attempts: 5, backoff: [0, 10ms, 50ms]}   # the last wait repeats
  db:
    steps: [{work: 5ms}]
faults:
  - {kind: refuse, at: db, during: [0, 3s]}
expect: {outcome: failed, calls.app.db.started_ms: [0, 0, 10, 60, 110]}
variants:
  fixed:
    about: One quick retry for a blip, and then waits that add up to more than the failover.
    set: {services.app.steps.db.backoff: [0, 500ms, 2s]}
    expect: {outcome: success, calls.app.db.started_ms: [0, 0, 500, 2500, 4500]}
  first-and-min:
    about: A formula can have a first wait of its own, and a least one.
    set: {services.app.steps.db.backoff: {base: 250ms, factor: 3, first: 900ms, min: 800ms}}
    expect: {outcome: success, calls.app.db.started_ms: [0, 900, 1700, 3950]}
