# From "Exponential Backoff and Jitter" (AWS Architecture Blog, 2015). The figures in the comments
# are means and standard deviations over 500 trials of its simulator,
# aws-samples/aws-arch-backoff-simulator at 66cb169.
#
# One run is one trial, so each figure is allowed three standard deviations either way, and the
# completion time five upwards, where its tail is long. For the means:
#   retrysim compare backoff-and-jitter.yaml --seeds 100 \
#       --metric calls.update.write.attempts --metric latency_ms.max
name: backoff-and-jitter
about: >-
  Clients race to update one versioned row. Backoff alone keeps them in step and makes them wait;
  jitter spreads them out, and needs a third of the writes.
latency: {normal: {mean: 10ms, sd: 2ms}}
workload: {burst: 100}
services:
  client:
    steps:
      - {call: update, attempts: unlimited}
  update:  # one attempt: read the version, then write if it is still current
    local: true
    steps:
      - {call: db/read, name: read}
      - {call: db/write, name: write}
  db:
    endpoints:
      read: {steps: [{read_row: account}]}
      write: {steps: [{write_row: account}]}
expect:
  success_rate: 1
  calls.update.write.attempts: {min: 2331, max: 2516}  # 2423.3, sd 30.6
  latency_ms.max: {min: 1893, max: 2253}  # 2028, sd 45
variants:
  exponential-100:
    set:
      services.client.steps.update.backoff: {base: 10ms, max: 2s}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 1670, max: 2037}  # 1853.4, sd 61.1
      latency_ms.max: {min: 51037, max: 83685}  # 63280, sd 4081
  full-jitter-100:
    set:
      services.client.steps.update.backoff: {base: 10ms, max: 2s, jitter: full}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 775, max: 817}  # 796.0, sd 6.9
      latency_ms.max: {min: 3223, max: 7823}  # 4948, sd 575
  equal-jitter-100:
    set:
      services.client.steps.update.backoff: {base: 10ms, max: 2s, jitter: equal}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 789, max: 835}  # 812.0, sd 7.6
      latency_ms.max: {min: 4534, max: 10110}  # 6625, sd 697
  decorrelated-100:
    set:
      services.client.steps.update.backoff: {base: 5ms, max: 2s, jitter: decorrelated}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 913, max: 1090}  # 1001.8, sd 29.3
      latency_ms.max: {min: 2523, max: 8019}  # 4584, sd 687
  none-50:
    set:
      workload.burst: 50
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 638, max: 745}  # 691.2, sd 17.7
      latency_ms.max: {min: 1006, max: 1366}  # 1141, sd 45
  exponential-50:
    set:
      workload.burst: 50
      services.client.steps.update.backoff: {base: 10ms, max: 2s}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 537, max: 709}  # 622.9, sd 28.6
      latency_ms.max: {min: 26671, max: 52575}  # 36385, sd 3238
  full-jitter-50:
    set:
      workload.burst: 50
      services.client.steps.update.backoff: {base: 10ms, max: 2s, jitter: full}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 318, max: 348}  # 332.8, sd 4.9
      latency_ms.max: {min: 1212, max: 5740}  # 2910, sd 566
  equal-jitter-50:
    set:
      workload.burst: 50
      services.client.steps.update.backoff: {base: 10ms, max: 2s, jitter: equal}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 328, max: 367}  # 347.2, sd 6.3
      latency_ms.max: {min: 2531, max: 7203}  # 4283, sd 584
  decorrelated-50:
    set:
      workload.burst: 50
      services.client.steps.update.backoff: {base: 5ms, max: 2s, jitter: decorrelated}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 338, max: 412}  # 374.8, sd 12.1
      latency_ms.max: {min: 669, max: 4829}  # 2229, sd 520
  none-10:
    set:
      workload.burst: 10
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 38, max: 64}  # 50.9, sd 4.1
      latency_ms.max: {min: 279, max: 551}  # 381, sd 34
  exponential-10:
    set:
      workload.burst: 10
      services.client.steps.update.backoff: {base: 10ms, max: 2s}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 39, max: 64}  # 51.3, sd 4.1
      latency_ms.max: {min: 0, max: 10177}  # 3647, sd 1306
  full-jitter-10:
    set:
      workload.burst: 10
      services.client.steps.update.backoff: {base: 10ms, max: 2s, jitter: full}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 31, max: 47}  # 39.0, sd 2.4
      latency_ms.max: {min: 138, max: 1010}  # 465, sd 109
  equal-jitter-10:
    set:
      workload.burst: 10
      services.client.steps.update.backoff: {base: 10ms, max: 2s, jitter: equal}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 34, max: 50}  # 42.2, sd 2.5
      latency_ms.max: {min: 216, max: 1528}  # 708, sd 164
  decorrelated-10:
    set:
      workload.burst: 10
      services.client.steps.update.backoff: {base: 5ms, max: 2s, jitter: decorrelated}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 31, max: 45}  # 37.7, sd 2.2
      latency_ms.max: {min: 187, max: 843}  # 433, sd 82
