name: eject-a-replica
about: One of three replicas is broken, and round robin keeps sending it a third of the requests.
workload: {rate: 10/s, arrivals: even, duration: 30s}
services:
  proxy:
    steps:
      - {call: api, timeout: 1s}
  api:
    replicas: 3
    steps: [{work: 5ms}]
faults:
  - {kind: error, at: api, replica: 2}
expect: {operations.failed: 100}
variants:
  fixed:
    about: Five failures in a row take the replica out for longer than this run.
    set: {services.proxy.steps.api.eject: {after: 5, for: 1m}}
    expect: {operations.failed: 5}
  back-too-soon:
    about: It comes back after 10 s, twice, and costs five more failures each time.
    set: {services.proxy.steps.api.eject: {after: 5, for: 10s}}
    expect: {operations.failed: 15}
