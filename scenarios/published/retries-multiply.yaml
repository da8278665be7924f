# From "Site Reliability Engineering" (Google), chapter 22, "Addressing Cascading Failures", and the
# Amazon Builders' Library, as secondary sources quote them. The figures are exact.
name: retries-multiply
about: Three layers that each retry three times put 4^3 = 64 attempts on a failing database.
services:
  browser:
    steps: [{call: frontend, retries: 3}]
  frontend:
    steps: [{call: backend, retries: 3}]
  backend:
    steps: [{call: database, retries: 3}]
  database:
    steps: [{fail: true}]
expect:
  services.database.requests: 64
  outcome: failed
variants:
  five-layers:
    about: Amazon's version. Five layers of three attempts make 3^5 = 243.
    set:
      services.browser.steps: [{call: gateway, attempts: 3}]
      services.gateway: {steps: [{call: frontend, attempts: 3}]}
      services.frontend.steps: [{call: orders, attempts: 3}]
      services.orders: {steps: [{call: backend, attempts: 3}]}
      services.backend.steps: [{call: database, attempts: 3}]
    expect: {services.database.requests: 243}
  retry-in-one-layer:
    about: Only the layer right above the failure retries.
    set: {services.browser.steps.frontend.retries: 0, services.frontend.steps.backend.retries: 0}
    expect: {services.database.requests: 4}
