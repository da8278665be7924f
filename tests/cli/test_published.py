"""The means of many trials, against those of AWS's own simulator."""

import math

from support import ROOT, CommandTest

# Calls, their standard deviation, completion time in ms and its standard deviation, over 500
# trials of aws-samples/aws-arch-backoff-simulator at 66cb169.
TRIALS = 500
TABLE = {
    "none-10": (50.9, 4.1, 381, 34),
    "none-50": (691.2, 17.7, 1141, 45),
    "none-100": (2423.3, 30.6, 2028, 45),
    "exponential-10": (51.3, 4.1, 3647, 1306),
    "exponential-50": (622.9, 28.6, 36385, 3238),
    "exponential-100": (1853.4, 61.1, 63280, 4081),
    "full-jitter-10": (39.0, 2.4, 465, 109),
    "full-jitter-50": (332.8, 4.9, 2910, 566),
    "full-jitter-100": (796.0, 6.9, 4948, 575),
    "equal-jitter-10": (42.2, 2.5, 708, 164),
    "equal-jitter-50": (347.2, 6.3, 4283, 584),
    "equal-jitter-100": (812.0, 7.6, 6625, 697),
    "decorrelated-10": (37.7, 2.2, 433, 82),
    "decorrelated-50": (374.8, 12.1, 2229, 520),
    "decorrelated-100": (1001.8, 29.3, 4584, 687),
}
CALLS, TIME = "calls.update.write.attempts", "latency_ms.max"


class BackoffAndJitterTest(CommandTest):
    def test_means_are_within_four_standard_errors_in_all_cells(self):
        seeds = 60
        report = self.report("compare", str(ROOT / "scenarios/published/backoff-and-jitter.yaml"),
                             "--seeds", str(seeds), "--metric", CALLS, "--metric", TIME)
        cells = {one["name"]: one["figures"] for one in report["subjects"]}
        cells["none-100"] = cells.pop("backoff-and-jitter")
        self.assertEqual(cells.keys(), TABLE.keys())
        errors = 4 * math.sqrt(1 / seeds + 1 / TRIALS)
        for name, (calls, calls_sd, time, time_sd) in TABLE.items():
            with self.subTest(name):
                self.assertAlmostEqual(cells[name][CALLS]["mean"], calls, delta=errors * calls_sd)
                self.assertAlmostEqual(cells[name][TIME]["mean"], time, delta=errors * time_sd)
