about: Anthropic's SDK for Python
source: anthropics/anthropic-sdk-python, _base_client.py
verified: source
differs:
  - The x-should-retry header is left out.
---
attempts: 3 # max_retries is `retries`; no idempotency key is sent
connect_timeout: 5s
idle_timeout: 10m # timeout
retry_on: [refused, connect_timeout, reset, timeout, 408, 409, 429, 5xx]
backoff: {base: 500ms, factor: 2, max: 8s, jitter: [0.75, 1]}
retry_after: {mode: replace, max: 60s, over_max: backoff}
cancel: true
