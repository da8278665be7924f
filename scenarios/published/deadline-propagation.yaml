# From "Site Reliability Engineering" (Google), chapter 22, "Addressing Cascading Failures", as
# secondary sources quote it. The figures are exact.
name: deadline-propagation
about: A has 30 s and uses 7, so B gets 23. B uses 4, so C gets 19.
services:
  a:
    budget: 30s
    steps: [{work: 7s}, {call: b, propagate: true}]
  b:
    steps: [{work: 4s}, {call: c, propagate: true}]
  c:
    steps: [{work: 1s}]
expect:
  calls.a.b.granted_ms: [23000]
  calls.b.c.granted_ms: [19000]
