import csv
import io

from experiments import ATTEMPTS, ENDLESS, FLAKY, STEADY, WORK
from support import LOST_REPLY, CommandTest

VARIANTS = f"""\
variants:
  retry: {{set: {{{ATTEMPTS}: 2}}}}
  same: {{set: {{about: Nothing changes.}}}}
"""
KEYED = LOST_REPLY.replace("attempts: 3", "attempts: 3, key: per_call").replace(
    "  orders:\n", "  orders:\n    dedupe: true\n")


class CompareTest(CommandTest):
    def test_variants_are_held_against_the_scenario(self):
        report = self.report("compare", self.write("a.yaml", FLAKY + VARIANTS))
        self.assertEqual([one["name"] for one in report["subjects"]], ["flaky", "retry", "same"])
        _, retry, same = report["subjects"]
        self.assertAlmostEqual(retry["differences"]["success_rate"]["mean"], 0.21, delta=0.015)
        self.assertEqual(retry["differences"]["success_rate"]["verdict"], "better")
        self.assertEqual(retry["differences"]["load"]["verdict"], "worse")
        for difference in same["differences"].values():
            self.assertEqual(difference["mean"], 0)
        self.assertEqual(report["summary"][1], "same: no clear difference.")

    def test_figures_are_those_of_run_on_the_same_seeds(self):
        self.write("a.yaml", FLAKY + VARIANTS)
        runs = [self.report("run", "a.yaml", "--variant", "retry", "--seed", seed)
                for seed in ("7", "8", "9")]
        report = self.report("compare", "a.yaml", "--seed", "7", "--seeds", "3")
        self.assertAlmostEqual(report["subjects"][1]["figures"]["success_rate"]["mean"],
                               sum(run["success_rate"] for run in runs) / 3)

    def test_baseline_variant_and_set_pick_the_subjects(self):
        report = self.report("compare", self.write("a.yaml", FLAKY + VARIANTS), "--baseline",
                             "same", "--variant", "retry", "--set", f"{ATTEMPTS}=3")
        self.assertEqual(report["summary"], ["retry: no clear difference."])

    def test_an_interval_covers_a_difference_finer_than_a_percentiles_bin(self):
        mixed = FLAKY.replace("10ms", "{mix: [{weight: 9, value: 10ms}, {weight: 1, value: 1s}]}")
        self.write("old.yaml", mixed)
        self.write("new.yaml", mixed.replace("10ms", "10.05ms"))
        report = self.report("compare", "old.yaml", "new.yaml")
        difference = report["subjects"][1]["differences"]["latency_ms.p50"]
        self.assertTrue(difference["low"] < 0.05 < difference["high"], difference)

    def test_the_output_does_not_depend_on_jobs(self):
        self.write("a.yaml", FLAKY + VARIANTS)
        self.assertEqual(self.report("compare", "a.yaml", "--jobs", "1"),
                         self.report("compare", "a.yaml", "--jobs", "5"))

    def test_gates(self):
        self.write("old.yaml", STEADY)
        self.write("new.yaml", STEADY.replace("100ms", "120ms"))
        for condition, status in [
            ("worse", 1), ("new-violation", 0), ("elapsed_ms>+10%", 1), ("elapsed_ms>+20%", 0),
            ("elapsed_ms >= +20 ms", 1), ("elapsed_ms>+21", 0), ("elapsed_ms>0.11s", 1),
            ("elapsed_ms>120ms", 0), ("elapsed_ms<-1%", 0), ("success_rate<99%", 0),
            ("success_rate<+1%", 1), ("confirmed_ms>1s", 3),
        ]:
            with self.subTest(condition):
                self.retrysim("compare", "old.yaml", "new.yaml", "--fail-if", condition,
                              status=status)
        self.retrysim("compare", "new.yaml", "old.yaml", "--fail-if", "worse")
        self.retrysim("compare", "old.yaml", "new.yaml")

    def test_changes_in_violations(self):
        self.write("keyed.yaml", KEYED)
        self.write("bare.yaml", LOST_REPLY)
        report = self.report("compare", "keyed.yaml", "bare.yaml", "--fail-if", "new-violation",
                             status=1)
        self.assertEqual(report["subjects"][1]["new_violations"], ["no_duplicate_effects"])
        self.assertIn("keyed.yaml: no longer violates no_duplicate_effects",
                      self.retrysim("compare", "bare.yaml", "keyed.yaml").stdout)

    def test_check_sees_what_the_scripted_faults_do_not(self):
        command = ("compare", self.write("keyed.yaml", KEYED), self.write("bare.yaml", LOST_REPLY),
                   "--set", "faults.0.kind=refuse", "--fail-if", "new-violation")
        self.retrysim(*command)
        self.assertIn("no_duplicate_effects is newly violated",
                      self.retrysim(*command, "--check", status=1).stdout)

    def test_check_never_weakens_a_gate_nor_calls_a_hidden_violation_fixed(self):
        self.write("calm.yaml", LOST_REPLY.split("faults:")[0])
        self.write("bare.yaml", LOST_REPLY)
        self.retrysim("compare", "calm.yaml", "bare.yaml", "--check", "--fail-if", "new-violation",
                      status=1)
        report = self.report("compare", "bare.yaml", "calm.yaml", "--check")
        self.assertEqual(report["subjects"][1]["fixed_violations"], [])

    def test_a_gate_does_not_pass_for_want_of_trying(self):
        self.write("keyed.yaml", KEYED)
        self.write("bare.yaml", LOST_REPLY)
        self.write("off.yaml", LOST_REPLY + "invariants: {no_duplicate_effects: false}\n")
        gate = ("--fail-if", "new-violation")
        self.retrysim("compare", "keyed.yaml", "bare.yaml", "--set", "faults=null", *gate, status=1)
        self.retrysim("compare", "keyed.yaml", "bare.yaml", "--set", "faults.0.nth=9", *gate,
                      status=3)
        report = self.report("compare", "bare.yaml", "off.yaml", *gate, status=1)
        self.assertEqual(report["subjects"][1]["fixed_violations"], [])

    def test_a_run_that_stops_at_a_limit_passes_no_gate(self):
        self.write("a.yaml", ENDLESS + f"variants: {{loop: {{set: {{{ATTEMPTS}: unlimited}}}}}}\n")
        report = self.report("compare", "a.yaml", "--fail-if", "load>+1", status=3)
        self.assertEqual(report["gates"][0]["result"], "no verdict")

    def test_markdown_and_csv_keep_names_as_text(self):
        self.write("a.yaml", STEADY + f"variants: {{'=a|<b>': {{set: {{{WORK}: 150ms}}}}}}\n")
        markdown = self.retrysim("compare", "a.yaml", "--format", "markdown").stdout
        self.assertIn("| +50 ms (+50%) | **worse** |", markdown.replace("\\", ""))
        self.assertNotIn("a|<b>", markdown)
        output = self.retrysim("compare", "a.yaml", "--format", "csv", "--metric", "elapsed_ms")
        row = list(csv.DictReader(io.StringIO(output.stdout)))[1]
        self.assertEqual((row["name"], row["difference"]), ("'=a|<b>", "50"))

    def test_mistakes_name_their_cause(self):
        self.assertIn("no variant", self.refusal("compare", self.write("plain.yaml", FLAKY)))
        self.write("a.yaml", FLAKY + VARIANTS)
        for option, value, cause in [
            ("--metric", "latency_ms.p98", "has no `p98`"),
            ("--metric", "sucess_rate", "did you mean `success_rate`"),
            ("--metric", "latency_ms", "such as `latency_ms.mean`"),
            ("--metric", "scenario", "not a number"),
            ("--metric", "recovery.recoverd", "try `recovery.recovered`"),
            ("--metric", "passed", "do not judge"),
            ("--seeds", "1", "at least 2"),
            ("--fail-if", "load", "in quotes"),
            ("--fail-if", "load>10%", "put + or - before it"),
            ("--fail-if", "success_rate<99", "0.99 or 99%"),
            ("--variant", "retyr", "retry"),
        ]:
            with self.subTest(value):
                self.assertIn(cause, self.refusal("compare", "a.yaml", option, value))
