from import_support import ImportTest

ORDERS = "resilience4j.retry.instances.orders"


def retry(settings: str) -> str:
    return f"{ORDERS}: {{{settings}}}\n"


class Syntax(ImportTest):
    def test_every_spelling_gives_the_same_policy(self) -> None:
        expected = {"attempts": 5, "retry_on": ["refused", "5xx"], "retry_after": "ignore",
                    "backoff": {"base": "1.5s", "factor": 1}}
        first = "java.net.ConnectException"
        second = "org.springframework.web.client.HttpServerErrorException"
        properties = (f"\ufeff# caf\u00e9\r\n{ORDERS}.max-attempts = 2\r\n"
                      f"{ORDERS}.max-attempts=5 \r\n  {ORDERS}.waitDuration: PT1.5S\r\n")
        for name, text in [
            ("a.yaml", retry(f"maxAttempts: 5, waitDuration: 1500, retryExceptions: [{first}, "
                             f"{second}]")),
            ("b.yml", "resilience4j:\n  retry.backends:\n    orders.max_attempts: '5'\n"
                      f"    orders: {{wait-duration: 1500ms,\n"
                      f"      retry-exceptions: '{first},{second}'}}"),
            ("c.properties", properties + f"{ORDERS}.retryExceptions={first},\\\n   {second}"),
            ("d.txt", properties + f"{ORDERS}.retry-exceptions[0]={first}\n"
                                   f"{ORDERS}.retry-exceptions[1]={second}\n"),
        ]:
            self.assertEqual(self.only_policy(text, name=name), expected, name)
            self.assert_notes()

    def test_placeholders(self) -> None:
        policy = self.only_policy(f"""\
            app.wait: 2s
            {ORDERS}:
              waitDuration: ${{WAIT:${{app.wait}}}}
              maxAttempts: ${{ATTEMPTS}}
            """)
        self.assert_has(policy, attempts=3, backoff={"base": "2s", "factor": 1})
        self.assert_notes((3, "its default is used"), (4, "has no value in these files"))

    def test_a_profile_is_laid_over_the_rest(self) -> None:
        policies = self.imported("spring.config.activate.on-profile: prod\n"
                                 + retry("maxAttempts: 6") + "---\n"
                                 + retry("maxAttempts: 2, waitDuration: 1s"))
        self.assert_has(policies["orders"], attempts=2)
        self.assert_has(policies["orders@prod"], attempts=6, backoff={"base": "1s", "factor": 1})

    def test_a_later_file_wins_aloud(self) -> None:
        later = self.write("later.yaml", retry("maxAttempts: 6"))
        self.assert_has(self.only_policy(retry("maxAttempts: 2"), later), attempts=6)
        self.assert_notes((1, "is replaced by later.yaml:1"))

    def test_what_spring_would_reject(self) -> None:
        self.assert_refused(retry("maxAttempts: 0"), "must be at least 1")
        self.assert_refused(retry("waitDuration: soon"), r":1:53: .*is not a duration")
        configs = "resilience4j.retry.configs: {shared: {baseConfig: shared}}\n"
        self.assert_refused(configs + retry("baseConfig: shard"), "did you mean `shared`")
        self.assert_refused(configs + retry("baseConfig: shared"), "in a circle")


class Retry(ImportTest):
    def test_backoffs(self) -> None:
        grows, spread = "enableExponentialBackoff: true", "enableRandomizedWait: true"
        double, cap = "exponentialBackoffMultiplier: 2", "exponentialMaxWaitDuration: 5s"
        for settings, backoff, dead in [
            ([grows], {"factor": 1.5}, 0),
            ([grows, cap], {"factor": 1.5}, 1),
            ([grows, double, cap], {"factor": 2, "max": "5s"}, 0),
            ([double], {"factor": 1}, 1),
            ([spread], {"factor": 1, "jitter": "50%"}, 0),
            ([grows, spread, double, cap], {"factor": 2, "jitter": "50%"}, 1),
            ([grows, spread, double, cap, "randomizedWaitFactor: 0.2"],
             {"factor": 2, "max": "5s", "jitter": "20%", "cap": "after_jitter"}, 0),
        ]:
            policy = self.only_policy(retry(", ".join(["waitDuration: 1s", *settings])))
            self.assertEqual(policy["backoff"], {"base": "1s", **backoff}, settings)
            self.assert_notes(*[(1, "has no effect")] * dead)

    def test_a_switch_needs_the_wait_in_its_own_block(self) -> None:
        policy = self.only_policy("resilience4j.retry.configs.default.waitDuration: 1s\n"
                                  + retry("enableExponentialBackoff: true"))
        self.assert_has(policy, backoff={"base": "1s", "factor": 1})
        self.assert_notes((2, "without `waitDuration`"))

    def test_the_old_name_for_attempts(self) -> None:
        self.assert_has(self.only_policy(retry("maxRetryAttempts: 5")), attempts=5)
        self.assert_notes((1, "2.0 and later ignore it"))

    def test_default_configs_alone_make_a_route(self) -> None:
        policies = self.imported("resilience4j.retry.configs.default.maxAttempts: 4")
        self.assert_has(policies["default"], attempts=4)


class OtherModules(ImportTest):
    LIMITER = "resilience4j.timelimiter.instances.orders.timeoutDuration: 2s\n"

    def test_the_time_limiter_goes_where_its_order_says(self) -> None:
        self.assert_has(self.only_policy(retry("") + self.LIMITER), timeout="2s", budget=None)
        outside = "resilience4j.timelimiter.time-limiter-aspect-order: 1\n"
        self.assert_has(self.only_policy(retry("") + self.LIMITER + outside),
                        timeout=None, budget="2s")

    def test_an_io_exception_is_not_the_time_limiters(self) -> None:
        policy = self.only_policy(retry("retryExceptions: java.io.IOException") + self.LIMITER)
        self.assert_has(policy, retry_on=["refused", "reset"])

    def test_a_breaker_whose_rejections_are_retried(self) -> None:
        policy = self.only_policy(retry("") + "resilience4j.circuitbreaker.instances.orders: "
                                  "{slidingWindowSize: 20, registerHealthIndicator: true}")
        self.assert_has(policy["breaker"], failure_rate="50%", window=20, min_calls=20,
                        open_for="1m", probes=10, when_open="retry")
        self.assert_notes()

    def test_a_breaker_by_time(self) -> None:
        policy = self.only_policy("resilience4j.circuitbreaker.instances.orders: "
                                  "{slidingWindowType: time_based, slidingWindowSize: 20}")
        self.assert_has(policy["breaker"], window="20s", min_calls=100, when_open=None)

    def test_the_rest_is_listed(self) -> None:
        self.imported(retry("intervalBiFunction: a.B")
                      + "resilience4j.bulkhead.instances.orders.maxConcurrentCalls: 2\n"
                      "resilience4j.ratelimiter.instances.other.timeoutDuration: 1s\n"
                      "feign.client.config.default.readTimeout: 5000\n"
                      "management.health.circuitbreakers.enabled: true\n")
        self.assert_notes((1, "intervalBiFunction"), (2, "maxConcurrentCalls"),
                          (3, "timeoutDuration"), (4, "readTimeout"))
