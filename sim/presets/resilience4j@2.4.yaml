about: resilience4j's Retry, around a client that throws
source: resilience4j/resilience4j, RetryConfig.java and IntervalFunction.java
verified: source
differs:
  - This is Retry alone. A TimeLimiter inside it is `timeout`, and a CircuitBreaker is `breaker`.
---
attempts: 3 # maxAttempts
backoff: {base: 500ms, factor: 1} # waitDuration
retry_after: ignore
