about: botocore 1.43 with AWS_NEW_RETRIES_2026=true
source: boto/botocore, retries/standard.py and retries/quota.py
verified: run
differs:
  - A throttling error code is a `throttle` with no status here. A bare 429 is not retried.
  - "For an API that has an idempotency token, add `key: per_call`."
  - After a throttling error code, the real waits start from 1 s and a retry costs 5.
  - The x-amz-retry-after header is left out.
---
attempts: 3 # total_max_attempts; Config's max_attempts is `retries`
connect_timeout: 60s
idle_timeout: 60s # read_timeout
retry_on: [refused, connect_timeout, reset, timeout, 500, 502, 503, 504]
backoff: {base: 50ms, factor: 2, max: 20s, jitter: full}
retry_after: ignore
retry_budget:
  tokens: 500
  retry_cost: 14
  success_refund: 1
  refund_retry: true
cancel: true
