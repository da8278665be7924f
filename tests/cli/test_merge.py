import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from experiments import ATTEMPTS, BACKOFF, FLAKY, WORK
from support import BINARY, ROOT, CommandTest

SWEEP = ("a.yaml", "--vary", f"{ATTEMPTS}=1..4", "--vary",
         f"{BACKOFF}=null,{{base: 10ms, jitter: full}}", "--seeds", "3")
FORMATS = ("text", "json", "csv", "markdown", "html")

# Runs a job, or each task of an array, at once and in order, as the dependency asks.
FAKE_SBATCH = """\
#!/bin/sh
last=1
while :; do
    case $1 in --array=1-*) last=${1#*=1-} ;; --*) ;; *) break ;; esac
    shift
done
for task in $(seq "$last"); do SLURM_ARRAY_TASK_ID=$task sh "$@" >&2; done
echo '42;cluster'
"""


class MergeTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.yaml", FLAKY)

    def shard(self, part, *more, name=None):
        name = name or f"{part.replace('/', '-of-')}.json"
        self.retrysim("sweep", *SWEEP, *more, "--shard", part, "-o", name)
        return name

    def whole(self, form):
        return self.retrysim("sweep", *SWEEP, "--format", form, "--jobs", "1").stdout

    def test_jobs_and_shards_change_no_byte(self):
        # With eleven shards of eight cells, three are empty.
        cuts = [[self.shard(f"{i}/{count}") for i in range(count, 0, -1)] for count in (1, 3, 11)]
        for form in FORMATS:
            with self.subTest(form):
                whole = self.whole(form)
                self.assertEqual(
                    self.retrysim("sweep", *SWEEP, "--format", form, "--jobs", "7").stdout, whole)
                for parts in cuts:
                    self.assertEqual(self.retrysim("merge", *parts, "--format", form).stdout, whole)

    def test_missing_and_repeated_shards(self):
        first = self.shard("1/3")
        self.assertIn("shards 2, 3 of 3 are missing", self.refusal("merge", first))
        self.assertIn("repeats shard 1 of 3",
                      self.refusal("merge", first, self.shard("2/3"), self.shard("3/3"), first))

    def test_foreign_shards(self):
        first = self.shard("1/2")
        for part, more, cause in [
            ("2/2", ["--seed", "5"], "its seeds"),
            ("2/2", ["--vary", f"{WORK}=1ms"], "its grid"),
            ("2/2", ["--metric", "load"], "its figures"),
            ("2/2", ["--set", f"{WORK}=11ms"], "a --set differs"),
            ("2/3", [], "another number of shards"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.refusal("merge", first, self.shard(part, *more)))

    def test_a_change_in_a_file_that_a_value_names_makes_a_shard_foreign(self):
        more = ("--vary", f"{WORK}=1ms,{{samples: times.csv}}")
        self.write("times.csv", "ms\n5\n")
        first = self.shard("1/2", *more)
        self.write("times.csv", "ms\n6\n")
        second = self.shard("2/2", *more)
        self.assertIn("a file that it reads", self.refusal("merge", first, second))

    def test_damaged_shards(self):
        sound = self.read(self.shard("1/1"))
        for content, cause in [
            ("", "is empty"),
            (sound[:len(sound) // 2].rsplit("\n", 1)[0], "cut short"),
            (sound.replace('"n": 3', '"n": 4', 1), "checksum does not match"),
            (sound.replace('"version": 1', '"version": 2'), "later release"),
            (self.whole("json"), "a whole sweep"),
            (self.whole("csv"), "is not the JSON"),
            ("[]", "not the report of a sweep"),
        ]:
            with self.subTest(cause):
                errors = self.refusal("merge", self.write("bad.json", content))
                self.assertIn(cause, errors)
                self.assertIn("bad.json", errors)

    def test_layout_is_no_damage(self):
        content = json.dumps(json.loads(self.read(self.shard("1/1"))), sort_keys=True, indent=1)
        self.write("saved.json", "\ufeff" + content.replace("\n", "\r\n"))
        self.assertEqual(self.retrysim("merge", "saved.json").stdout, self.whole("text"))

    def test_shards_of_format_1_still_merge(self):
        parts = sorted(str(path) for path in (ROOT / "tests/cli/shards").glob("*.json"))
        cells = self.report("merge", *parts)["cells"]
        self.assertEqual([cell["figures"]["elapsed_ms"]["mean"] for cell in cells], [1.5, 3, 6])

    def recipe(self, name, *arguments):
        path = os.pathsep.join([str(self.folder), str(Path(BINARY).parent), os.environ["PATH"]])
        return subprocess.run(
            ["sh", ROOT / "docs/recipes" / name, *arguments], cwd=self.folder, text=True,
            env={**os.environ, "PATH": path, "HOME": str(self.folder)}, capture_output=True)

    @unittest.skipUnless(shutil.which("parallel") or os.environ.get("CI"), "needs GNU parallel")
    def test_the_gnu_parallel_recipe(self):
        done = self.recipe("sweep-parallel.sh", "3", "the parts", "csv", *SWEEP)
        self.assertEqual((done.returncode, done.stdout), (0, self.whole("csv")), done.stderr)
        failed = self.recipe("sweep-parallel.sh", "3", "the parts", "csv", *SWEEP, "--seeds", "0")
        self.assertEqual((failed.returncode, failed.stdout), (2, ""))

    def test_the_slurm_recipe_against_a_stand_in(self):
        (self.folder / self.write("sbatch", FAKE_SBATCH)).chmod(0o755)
        done = self.recipe("sweep-slurm.sh", "3", "the parts", "grid.csv", *SWEEP)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(self.read("grid.csv"), self.whole("csv"))
