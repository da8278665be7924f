"""Scenarios that would pass without testing what they seem to."""

from support import CommandTest

SERVICES = """\
services:
  web: {steps: [{call: db, timeout: 1s}]}
  db: {steps: [{work: 1ms}]}
"""
LOAD = SERVICES + "workload: {rate: 10/s, arrivals: even, duration: 10s}\n"
HALF_FAIL = LOAD + "faults: [{kind: fail, at: db, during: [2s, 7s]}]\n"
RECOVERY = "invariants: {recovers_within: 1s}\n"


class ExpectationTest(CommandTest):
    def test_a_percentage_is_not_a_count(self) -> None:
        for wanted in ("operations.success: {min: 99%}", "operations: {success: {min: 99%}}"):
            scenario = HALF_FAIL + "expect: {%s}" % wanted
            self.assertIn("no unit or %", self.refusal("run", "-", stdin=scenario))

    def test_shares_take_percentages(self) -> None:
        self.retrysim("run", "-", stdin=HALF_FAIL + """\
windows: {late: [7s, 10s]}
expect: {success_rate: 50%, windows.late: {success_rate: 100%}, services.db.amplification: 100%}
""")

    def test_a_share_above_all_is_an_error(self) -> None:
        scenario = HALF_FAIL + "expect: {success_rate: {max: 10}}"
        self.assertIn("0.99 or 99%", self.refusal("run", "-", stdin=scenario))

    def test_the_verdict_cannot_be_expected(self) -> None:
        for path in ("passed", "check.passed"):
            scenario = SERVICES + "expect: {%s: false}" % path
            self.assertIn("depend on itself", self.refusal("test", "-", stdin=scenario))


class NothingToJudgeTest(CommandTest):
    def test_a_recovery_that_was_asked_for_must_be_seen(self) -> None:
        self.retrysim("run", "-", stdin=HALF_FAIL + RECOVERY)
        for faults in ("", "faults: [{kind: fail, at: db, during: [5s, 10s]}]\n"):
            done = self.retrysim("run", "-", stdin=LOAD + faults + RECOVERY, status=1)
            self.assertRegex(done.stdout, r"recovers_within +held +not_exercised +by default")
            self.assertIn("nothing to judge", done.stderr)

    def test_no_recovery_can_be_expected(self) -> None:
        for wanted in ("invariants.recovers_within: not_exercised",
                       "invariants: {recovers_within: not_exercised}"):
            self.retrysim("run", "-", stdin=LOAD + RECOVERY + "expect: {%s}" % wanted)

    def test_a_folder_of_other_files_is_no_suite(self) -> None:
        self.write("route.yaml", "apiVersion: v1\nkind: Service\n")
        self.assertIn("found no scenario", self.refusal("test", "."))

    def test_a_broken_file_with_expectations_is_not_taken_for_a_part(self) -> None:
        part = "services: {web: {steps: [{call: db}]}}\n"
        self.write("whole.yaml", "include: part.yaml\nservices: {db: {steps: []}}")
        self.write("part.yaml", part)
        self.retrysim("test", ".")
        self.write("part.yaml", part + "expect: {outcome: failed}")
        self.assertIn("no service `db`", self.refusal("test", "."))

    def test_one_operation_needs_no_recovery(self) -> None:
        self.retrysim("run", "-", stdin=SERVICES + RECOVERY)

    def test_an_empty_workload_is_pointed_out(self) -> None:
        done = self.retrysim("run", "-", stdin=LOAD.replace("10/s", "0/s"))
        self.assertIn("started no operation", done.stderr)

    def test_a_variant_that_escapes_check_is_pointed_out(self) -> None:
        done = self.retrysim("test", "-", stdin=SERVICES + """\
expect: {check.violations: []}
variants:
  bare: {set: {services.web.steps.db.timeout: null}}
  told: {expect: {outcome: success}}
""")
        self.assertIn("`bare` has no `expect`", done.stderr)
        self.assertNotIn("told", done.stderr)


class CheckReachTest(CommandTest):
    def write_with(self, policy: str) -> str:
        return ("services:\n  web: {steps: [{call: db, timeout: 1s, %s}]}\n"
                "  db: {steps: [{commit: order}]}\n" % policy)

    def test_a_guard_that_goes_by_traffic_hides_no_duplicate(self) -> None:
        for policy in (
            "attempts: 3, retry_budget: {ratio: 20%}",
            "attempts: 3, retry_budget: {share_of_open: 20%}",
            "retries: unlimited, retry_budget: {ratio: 20%}",
            "preset: tenacity, retry_budget: {ratio: 20%}",
            "attempts: 3, breaker: {failure_rate: 50%, window: 30s, open_for: 5s}",
            "attempts: 3, breaker: {failure_rate: 50%, window: 20, min_calls: 1, open_for: 5s}",
        ):
            with self.subTest(policy):
                report = self.report("check", "-", stdin=self.write_with(policy), status=1)
                self.assertEqual(report["fewest_faults"], {"no_duplicate_effects": 1})
                self.assertEqual(report["fix"]["remaining"], [])

    def test_a_bucket_is_not_lifted(self) -> None:
        scenario = self.write_with("attempts: 5, retry_budget: {tokens: 1}")
        report = self.report("check", "-", stdin=scenario, status=1)
        self.assertEqual(report["worst"]["requests"]["db"], 2)

    def test_what_never_ran_is_named(self) -> None:
        scenario = """\
services:
  web: {endpoints: {browse: {steps: [{call: db/get, timeout: 1s}]}, buy: {steps: [{call: db/put}]}}}
  db: {endpoints: {get: {steps: []}, put: {steps: [{commit: order}]}}}
"""
        self.assertEqual(self.report("check", "-", stdin=scenario)["reach"]["unreached"],
                         ["web/buy", "db/put"])
        self.assertIn("web/buy and 1 more never ran",
                      self.retrysim("check", "-", stdin=scenario).stdout)
