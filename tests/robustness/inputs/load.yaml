about: A workload that uses most of what the loader reads and the engine keeps.
include: topology.yaml
workload:
  - {rate: 60/s, duration: 200ms}
  - {trace: arrivals.csv}
windows: {outage: [100ms, 150ms]}
faults:
  - {kind: hang, at: store, during: [100ms, 150ms]}
  - {kind: reset, at: orders, probability: 10%}
  - {kind: crash, at: store, nth: 5}
