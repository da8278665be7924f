about: Python's tenacity, as @retry around a client that raises
source: jd/tenacity, wait.py and stop.py
verified: run
differs:
  - tenacity has no timers, so give the call the timeouts of the client inside it.
---
attempts: unlimited # stop_after_attempt; with no wait until `backoff` gives one
retry_after: ignore
clamp: false # stop_after_delay is `budget`, and is only tested before each wait
budget_check: before_wait
