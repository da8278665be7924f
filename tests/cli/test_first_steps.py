"""What people try before they have read the manual."""

import fcntl
import os
import pty
import struct
import subprocess
import termios

from support import BINARY, LOST_REPLY, CommandTest


class ExpectationSpelling(CommandTest):
    def judge(self, expect: str, status: int) -> str:
        done = self.retrysim("test", "-", stdin=f"{LOST_REPLY}expect: {expect}\n", status=status)
        return done.stdout

    def test_a_path_may_be_in_any_style(self) -> None:
        for written in ("elapsedMs: %s", "Elapsed-MS: %s", "latencyMs.Max: %s",
                        "LatencyMs: {Max: %s}", "calls.client.orders.startedMs.1: {max: %s}"):
            with self.subTest(written):
                frame = "{Violations: noDuplicateEffects, " + written + "}"
                self.judge(frame % "0.52s", 0)
                self.judge(frame % "0.4s", 1)

    def test_check_may_be_nested_or_respelled(self) -> None:
        # Three attempts of 500 ms are the longest wait.
        for written in ("check: {violations: no_duplicate_effects, worst: {elapsedMs: %s}}",
                        "Check.Violations: no_duplicate_effects, CHECK.worst.elapsed-ms: %s"):
            with self.subTest(written):
                frame = "{violations: no_duplicate_effects, " + written + "}"
                self.judge(frame % "1.5s", 0)
                self.assertIn("check.worst", self.judge(frame % "1s", 1))

    def test_none_is_no_violation(self) -> None:
        self.assertIn("no_duplicate_effects", self.judge("{violations: none}", 1))

    def test_two_spellings_of_one_key_are_refused(self) -> None:
        self.assertIn("twice", self.judge("{latency_ms: {p50: 1, P50: 520}}", 2))

    def test_a_name_that_could_be_either_of_two_is_refused(self) -> None:
        scenario = "services: {a-b: {steps: {call: a_b}}, a_b: }\nexpect: {services.aB.requests: 1}"
        self.assertIn("has no `aB`", self.refusal("run", "-", stdin=scenario))


class WrongTurns(CommandTest):
    def test_an_example_is_no_file(self) -> None:
        for name in ("order-42", "scenarios/lessons/order-42.yaml"):
            self.assertIn("retrysim examples order-42 -o order-42.yaml",
                          self.refusal("check", name))
        self.assertIn("retrysim examples pay-once.rubric -o pay-once.rubric.yaml",
                      self.refusal("test", "-", "--against", "pay-once.rubric.yaml"))

    def test_run_says_what_it_left_to_test(self) -> None:
        scenario = "services: {a: }\nexpect: {outcome: success%s}"
        self.assertNotIn("not judged", self.retrysim("run", "-", stdin=scenario % "").stdout)
        shown = self.retrysim("run", "-", stdin=scenario % ", check.outcomes: failed").stdout
        self.assertIn("were not judged", shown)
        self.assertNotIn("every expectation holds", shown)

    def test_a_variant_changes_things_through_set(self) -> None:
        self.assertIn("under `set`",
                      self.refusal("run", "-", stdin=LOST_REPLY + "variants: {a: {faults: []}}"))

    def test_deployed_configuration_is_sent_to_import(self) -> None:
        for config in ("apiVersion: v1\nkind: Service", '{"methodConfig": []}',
                       "static_resources: {}", "server: {}\nresilience4j.retry: {}"):
            said = self.refusal("run", "-", stdin=config)
            self.assertEqual(len(said.splitlines()), 1, said)
            self.assertIn("`retrysim import`", said)

    def test_a_format_is_no_option(self) -> None:
        self.assertIn("--format json?", self.refusal("run", "-", "--json"))

    def test_a_format_goes_by_its_ending_too(self) -> None:
        short, long = (self.retrysim("run", "-", "--format", name, stdin=LOST_REPLY, status=1)
                       for name in ("md", "markdown"))
        self.assertEqual(short.stdout, long.stdout)


class NarrowTerminal(CommandTest):
    def lines_on_terminal(self, columns: int, *arguments: str) -> list[str]:
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        shown = b""
        with subprocess.Popen([BINARY, *arguments], cwd=self.folder, stdout=theirs,
                              env={**os.environ, "NO_COLOR": "1"}):
            os.close(theirs)
            try:
                while piece := os.read(ours, 4096):
                    shown += piece
            except OSError:  # How Linux says that the other end has closed.
                pass
        os.close(ours)
        return shown.decode().splitlines()

    def test_a_wide_table_comes_in_parts(self) -> None:
        name = self.write("load.yaml", "workload: {burst: 5}\n"
                          "services: {the-storefront: {workers: 1, steps: {work: 1s}}}")
        lines = self.lines_on_terminal(64, "run", name)
        self.assertLessEqual(max(len(line) for line in lines if line.startswith(" ")), 64)
        headings = [line.split()[1:] for line in lines if line.startswith("  service ")]
        self.assertEqual(len(headings), 2)
        self.assertEqual(sum(headings, []), ["requests", "amplification", "rejected", "work",
                                             "wasted", "queue", "p50", "p99"])
        self.assertEqual(sum(line.startswith("  the-storefront ") for line in lines), 2)
