name: double-clicks
about: The second click goes through the balancer, to a replica that has not seen its key.
double_click: {after: 150ms, key: true}
services:
  api:
    replicas: 2
    dedupe: {scope: replica}
    steps: [{work: 10ms}, {commit: order}]
expect: {effects.order.standing: 2, violations: [no_duplicate_effects]}
variants:
  shared-records:
    set: {services.api.dedupe.scope: shared}
    expect: {effects.order.standing: 1, services.api.deduplicated: 1}
