from experiments import FLAKY, STEADY
from support import CommandTest

# The server does 100 requests a second, and none for 5 s. While its backlog is longer than the
# timeout, every request comes twice, so it can only shrink below 50 a second. At 40 a second the
# backlog of at most 400 is gone within 20 s.
STORM = """\
workload: {rate: 80/s, duration: 120s}
services:
  web:
    steps: [{call: db, timeout: 1s, attempts: 2}]
  db:
    workers: 1
    steps: [{work: 10ms}]
faults:
  - {kind: hang, at: db, during: [10s, 15s]}
"""


class CapacityTest(CommandTest):
    def test_the_bracket_is_where_theory_puts_it_and_run_agrees(self):
        report = self.report("capacity", self.write("a.yaml", STORM), "--seeds", "1")
        low, high = report["recovers_at_per_s"], report["fails_at_per_s"]
        self.assertTrue(40 < low < high < 52 and high <= 1.01 * low, (low, high))
        for rate, recovers in ((low, True), (high, False)):
            run = self.report("run", "a.yaml", "--set", f"workload.rate={rate}/s")
            self.assertEqual(run["recovery"]["recovered"], recovers)

    def test_it_searches_upwards_too_and_scales_every_phase(self):
        report = self.report(
            "capacity", self.write("a.yaml", STORM), "--set",
            "workload={arrivals: even, phases: [{for: 5s, rate: 5/s}, {for: 115s, rate: 10/s}]}")
        self.assertTrue(20 < report["recovers_at_per_s"] < 25, report)
        self.assertIn("is within that", report["summary"][0])

    def test_recovers_within_tightens_it(self):
        self.write("a.yaml", STORM)
        loose, tight = (
            self.report("capacity", "a.yaml", "--seeds", "1", *more)["recovers_at_per_s"]
            for more in ([], ["--set", "invariants.recovers_within=5s"]))
        self.assertLess(tight, 0.9 * loose)

    def test_getting_back_to_overload_is_no_recovery(self):
        # A short queue sheds what the server cannot do, so 90% succeed up to 100 / 0.9 a second.
        report = self.report("capacity", self.write("a.yaml", STORM), "--seeds", "1", "--set",
                             "services.db.queue=50", "--set", "workload.arrivals=even")
        self.assertAlmostEqual(report["recovers_at_per_s"], 111, delta=2)

    def test_a_system_that_never_recovers(self):
        report = self.report("capacity", self.write("a.yaml", STORM), "--seeds", "1", "--set",
                             "services.web.steps.db.breaker="
                             "{failure_rate: 50%, window: 2, open_for: 1h}", status=1)
        self.assertIsNone(report["recovers_at_per_s"])

    def test_what_it_cannot_search_is_refused(self):
        for scenario, cause in [
            (STEADY, "no rate to raise"),
            (FLAKY, "give it a `duration`"),
            (FLAKY.replace("operations: 400", "duration: 4s"), "nothing to recover from"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.refusal("capacity", self.write("a.yaml", scenario)))
