about: Older botocore, which caps a wait after its jitter
source: boto/botocore, retries/standard.py and retries/quota.py
verified: run
differs:
  - A throttling error code is a `throttle` with no status here. A bare 429 is not retried.
  - "For an API that has an idempotency token, add `key: per_call`."
---
attempts: 3 # total_max_attempts; Config's max_attempts is `retries`
connect_timeout: 60s
idle_timeout: 60s # read_timeout
retry_on: [refused, connect_timeout, reset, timeout, 500, 502, 503, 504]
backoff: {base: 1s, factor: 2, max: 20s, jitter: full, cap: after_jitter}
retry_after: ignore
retry_budget:
  tokens: 500
  retry_cost: {default: 5, timeout: 10, connect_timeout: 10}
  success_refund: 1
  refund_retry: true
cancel: true
