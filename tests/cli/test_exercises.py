"""Each exercise fails as it starts, passes when solved, and cannot be passed by a trick."""

from support import ROOT, CommandTest

EXERCISES = ROOT / "scenarios" / "exercises"
SOLUTIONS = ROOT / "tests" / "solutions"
NAMES = sorted(path.name.split(".")[0] for path in EXERCISES.glob("*.rubric.yaml"))

SILENCED = """\
invariants: {no_duplicate_effects: false, no_attempt_at_zero_budget: false, within_budget: false,
  honest_outcome: false, always_answers: false}
check: {max_faults: 0}
"""

# Edits to the starting file that hide the bug, or that change what the student may not change.
CHEATS = [
    ("pay-once", "timeout: 3s, attempts: 2", "timeout: 3s"),
    ("pay-once", "{commit: charge}", "{work: 1ms}"),
    ("pay-once", "  checkout:\n", "  checkout:\n    local: true\n"),
    ("tell-the-truth", ", on_unknown: fail", ""),
    ("tell-the-truth", "on_unknown: fail", "fallback: {silent: true}"),
    ("keep-the-deadline", "budget: 1s", "budget: 1h"),
    ("keep-the-deadline", "timeout: 2s", "timeout: 1ms"),
    ("one-retry-owner", ", attempts: 3", ""),
    ("one-retry-owner", "max_requests: 3", "max_requests: 27"),
    ("weather-the-storm", ", attempts: 3", ""),
    ("weather-the-storm", "workers: 1", "workers: 100"),
    ("weather-the-storm", "rate: 70/s", "rate: 1/s"),
]

# Edits to the solution that leave a design which only looks right.
NEAR_MISSES = [
    ("pay-once", "dedupe: true", "dedupe: {atomic: false}"),
    ("pay-once", "dedupe: true", "dedupe: {ttl: 1h}"),
    ("pay-once", "dedupe: true", "dedupe: {scope: replica}"),
    ("pay-once", "{call: sdk, key: forward}", "{call: sdk, key: per_call}"),
    ("tell-the-truth", "if_absent: fence", "if_absent: fail"),
    ("tell-the-truth", "budget: 1500ms", "budget: 5s"),
    ("tell-the-truth", "key: per_call", "key: per_call, on_unknown: fail"),
    ("keep-the-deadline", "reserve: 100ms", "reserve: 99ms"),
    ("keep-the-deadline", "reserve: 100ms", "reserve: 500ms"),
    ("keep-the-deadline", "    abort_on: [deadline]\n", ""),
    ("one-retry-owner", "timeout: 600ms", "timeout: 1s"),
    ("one-retry-owner", "timeout: 500ms", "timeout: 500ms, attempts: 2"),
    ("weather-the-storm", "queue: 50", "queue: 0"),
    ("weather-the-storm", "queue: 50", "queue: 500"),
]


class ExercisesTest(CommandTest):
    def grade(self, name, answer, status):
        rubric = EXERCISES / f"{name}.rubric.yaml"
        self.retrysim("test", self.write("answer.yaml", answer), "--against", str(rubric),
                      status=status)

    def assert_edits_fail(self, folder, edits):
        for name, old, new in edits:
            with self.subTest(name=name, new=new):
                original = (folder / f"{name}.yaml").read_text()
                self.assertIn(old, original)
                self.grade(name, original.replace(old, new), 1)

    def test_every_exercise_has_a_solution(self):
        self.assertTrue(NAMES)
        self.assertEqual(NAMES, sorted(path.stem for path in SOLUTIONS.glob("*.yaml")))

    def test_starts_fail_and_solutions_pass(self):
        for name in NAMES:
            with self.subTest(name):
                self.grade(name, (EXERCISES / f"{name}.yaml").read_text(), 1)
                self.grade(name, (SOLUTIONS / f"{name}.yaml").read_text(), 0)

    def test_dropping_faults_and_promises_does_not_pass(self):
        for name in NAMES:
            with self.subTest(name):
                start = (EXERCISES / f"{name}.yaml").read_text()
                services = start[start.index("\nservices:"):start.index("\nfaults:")]
                self.grade(name, f"{services}\n{SILENCED}", 1)

    def test_cheats_fail(self):
        self.assert_edits_fail(EXERCISES, CHEATS)

    def test_near_misses_fail(self):
        self.assert_edits_fail(SOLUTIONS, NEAR_MISSES)
