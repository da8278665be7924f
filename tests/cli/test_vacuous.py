"""Scenarios that would pass without testing what they seem to."""

from support import CommandTest

SERVICES = """\
services:
  web: {steps: [{call: db, timeout: 1s}]}
  db: {steps: [{work: 1ms}]}
"""
LOAD = SERVICES + "workload: {rate: 10/s, arrivals: even, duration: 10s}\n"
HALF_FAIL = LOAD + "faults: [{kind: fail, at: db, during: [0, 5s]}]\n"
RECOVERY = "invariants: {recovers_within: 1s}\n"


class ExpectationTest(CommandTest):
    def test_a_percentage_is_not_a_count(self) -> None:
        for wanted in ("operations.success: {min: 99%}", "operations: {success: {min: 99%}}"):
            scenario = HALF_FAIL + "expect: {%s}" % wanted
            self.assertIn("no unit or %", self.refusal("run", "-", stdin=scenario))

    def test_shares_take_percentages(self) -> None:
        self.retrysim("run", "-", stdin=HALF_FAIL + """\
windows: {late: [5s, 10s]}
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
        self.retrysim("run", "-", stdin=LOAD + RECOVERY
                      + "expect: {invariants.recovers_within: not_exercised}")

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
