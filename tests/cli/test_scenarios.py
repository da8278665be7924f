"""The shipped scenarios and the engine's regression suite hold."""

from support import ROOT, CommandTest


class ScenariosTest(CommandTest):
    def test_shipped_scenarios_pass_without_a_warning(self):
        self.assertEqual(self.retrysim("test", str(ROOT / "scenarios")).stderr, "")

    def test_regression_suite_passes(self):
        self.retrysim("test", str(ROOT / "tests" / "scenarios"))

    def test_shipped_names_are_unique(self):
        names = [path.name for path in (ROOT / "scenarios").rglob("*.yaml")]
        self.assertEqual(sorted(names), sorted(set(names)))
