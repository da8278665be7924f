# From "Exponential Backoff and Jitter" (AWS Architecture Blog, 2015). The figures in the comments
# are means and standard deviations over 500 trials of its simulator,
# aws-samples/aws-arch-backoff-simulator at 66cb169.
#
# One run is one trial, so each figure is allowed four standard deviations either way, and the
# completion time six upwards, where its tail is long. For the means:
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
  calls.update.write.attempts: {min: 2300, max: 2546}  # 2423.3, sd 30.6
  latency_ms.max: {min: 1848, max: 2298}  # 2028, sd 45
variants:
  exponential-100:
    set:
      services.client.steps.update.backoff: {base: 10ms, max: 2s}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 1609, max: 2098}  # 1853.4, sd 61.1
      latency_ms.max: {min: 46956, max: 87766}  # 63280, sd 4081
  full-jitter-100:
    set:
      services.client.steps.update.backoff: {base: 10ms, max: 2s, jitter: full}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 768, max: 824}  # 796.0, sd 6.9
      latency_ms.max: {min: 2648, max: 8398}  # 4948, sd 575
  equal-jitter-100:
    set:
      services.client.steps.update.backoff: {base: 10ms, max: 2s, jitter: equal}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 781, max: 843}  # 812.0, sd 7.6
      latency_ms.max: {min: 3837, max: 10807}  # 6625, sd 697
  decorrelated-100:
    set:
      services.client.steps.update.backoff: {base: 5ms, max: 2s, jitter: decorrelated}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 884, max: 1119}  # 1001.8, sd 29.3
      latency_ms.max: {min: 1836, max: 8706}  # 4584, sd 687
  none-50:
    set:
      workload.burst: 50
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 620, max: 762}  # 691.2, sd 17.7
      latency_ms.max: {min: 961, max: 1411}  # 1141, sd 45
  exponential-50:
    set:
      workload.burst: 50
      services.client.steps.update.backoff: {base: 10ms, max: 2s}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 508, max: 738}  # 622.9, sd 28.6
      latency_ms.max: {min: 23433, max: 55813}  # 36385, sd 3238
  full-jitter-50:
    set:
      workload.burst: 50
      services.client.steps.update.backoff: {base: 10ms, max: 2s, jitter: full}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 313, max: 353}  # 332.8, sd 4.9
      latency_ms.max: {min: 646, max: 6306}  # 2910, sd 566
  equal-jitter-50:
    set:
      workload.burst: 50
      services.client.steps.update.backoff: {base: 10ms, max: 2s, jitter: equal}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 322, max: 373}  # 347.2, sd 6.3
      latency_ms.max: {min: 1947, max: 7787}  # 4283, sd 584
  decorrelated-50:
    set:
      workload.burst: 50
      services.client.steps.update.backoff: {base: 5ms, max: 2s, jitter: decorrelated}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 326, max: 424}  # 374.8, sd 12.1
      latency_ms.max: {min: 149, max: 5349}  # 2229, sd 520
  none-10:
    set:
      workload.burst: 10
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 34, max: 68}  # 50.9, sd 4.1
      latency_ms.max: {min: 245, max: 585}  # 381, sd 34
  exponential-10:
    set:
      workload.burst: 10
      services.client.steps.update.backoff: {base: 10ms, max: 2s}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 34, max: 68}  # 51.3, sd 4.1
      latency_ms.max: {min: 0, max: 11483}  # 3647, sd 1306
  full-jitter-10:
    set:
      workload.burst: 10
      services.client.steps.update.backoff: {base: 10ms, max: 2s, jitter: full}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 29, max: 49}  # 39.0, sd 2.4
      latency_ms.max: {min: 29, max: 1119}  # 465, sd 109
  equal-jitter-10:
    set:
      workload.burst: 10
      services.client.steps.update.backoff: {base: 10ms, max: 2s, jitter: equal}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 32, max: 53}  # 42.2, sd 2.5
      latency_ms.max: {min: 52, max: 1692}  # 708, sd 164
  decorrelated-10:
    set:
      workload.burst: 10
      services.client.steps.update.backoff: {base: 5ms, max: 2s, jitter: decorrelated}
    expect:
      success_rate: 1
      calls.update.write.attempts: {min: 28, max: 47}  # 37.7, sd 2.2
      latency_ms.max: {min: 105, max: 925}  # 433, sd 82
