resilience4j:
  retry:
    instances:
      billing: {maxAttempts: 3, waitDuration: 200ms}
  timelimiter:
    instances:
      billing: {timeoutDuration: 2s}
