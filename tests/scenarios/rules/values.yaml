version: 1
name: values
about: Every way of writing a time, and the distributions that need no dice.
x-pause: &pause {work: 1s}
services:
  app:
    steps: [*pause]
expect: {elapsed_ms: 1000, seed: "1", scenario: values}
variants:
  nanoseconds: {set: {services.app.steps.0.work: 1500ns}, expect: {elapsed_ms: 0.0015}}
  microseconds: {set: {services.app.steps.0.work: 250us}, expect: {elapsed_ms: 0.25}}
  fraction: {set: {services.app.steps.0.work: 1.5s}, expect: {elapsed_ms: 1500}}
  with-a-space: {set: {services.app.steps.0.work: 500 ms}, expect: {elapsed_ms: 500}}
  in-words: {set: {services.app.steps.0.work: 2 seconds}, expect: {elapsed_ms: 2000}}
  compound: {set: {services.app.steps.0.work: 1m30s}, expect: {elapsed_ms: 90000}}
  hours: {set: {services.app.steps.0.work: 2h}, expect: {elapsed_ms: 7200000}}
  days: {set: {services.app.steps.0.work: 1d}, expect: {elapsed_ms: 86400000}}
  bare-zero: {set: {services.app.steps.0.work: 0}, expect: {elapsed_ms: 0, outcome: success}}
  duration-in-expect: {set: {seed: 7}, expect: {elapsed_ms: 1s, seed: "7", variant: duration-in-expect}}
  last-of-a-sequence-repeats:
    set: {services.app.steps: [{work: {sequence: [1ms, 2ms, 4ms]}, repeat: 5}]}
    expect: {elapsed_ms: 15}
  sequence-counts-across-operations:
    set:
      services.app.steps.0.work: {sequence: [10ms, 20ms]}
      workload: {rate: 1/s, arrivals: even, operations: 4}
    expect: {services.app.work_ms: 70}
  each-message-uses-the-latency:
    set:
      services.app.steps: [{call: db}]
      services.db: {latency: {sequence: [1ms, 5ms]}, steps: [{work: 10ms}]}
    expect: {elapsed_ms: 16}
  uniform-of-no-width:
    set: {services.app.steps.0.work: {uniform: [7ms, 7ms]}}
    expect: {elapsed_ms: 7}
  mix-of-one:
    set: {services.app.steps.0.work: {mix: [{weight: 3, value: 8ms}]}}
    expect: {elapsed_ms: 8}
