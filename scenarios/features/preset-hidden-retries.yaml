name: preset-hidden-retries
about: The application sends one request to a model. Its SDK retries twice with no key, and all three are billed.
latency: 20ms
services:
  app:
    steps:
      - {call: model, preset: openai}
  model:
    steps: [{work: 2s}, {commit: completion}]
faults:
  - {kind: reset, at: model, nth: [1, 2]}
expect: {outcome: success, effects.completion.standing: 3, violations: [no_duplicate_effects]}
variants:
  fixed:
    about: A key beside the preset overrides it.
    set: {services.app.steps.model.retries: 0, faults.0.nth: 1}
    expect: {outcome: unknown, effects.completion.standing: 1}
  sdk-with-a-key:
    about: Stripe's SDK retries as often, and sends one key with all its attempts.
    set: {services.app.steps.model.preset: stripe, services.model.dedupe: true}
    expect: {outcome: success, calls.app.model.attempts: 3, effects.completion.standing: 1}
