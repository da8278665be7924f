about: boto3 and botocore in their default retry mode, legacy
source: boto/botocore, retryhandler.py and data/_retry.json
verified: run
differs:
  - DynamoDB makes 10 attempts, with waits that double from 50 ms.
  - "For an API that has an idempotency token, add `key: per_call`."
---
attempts: 5 # total_max_attempts; Config's max_attempts is `retries`
connect_timeout: 60s
idle_timeout: 60s # read_timeout
retry_on: [refused, connect_timeout, reset, timeout, 429, 500, 502, 503, 504, 509]
backoff: {base: 1s, factor: 2, jitter: full}
retry_after: ignore
cancel: true
