"""Runs the program on a machine that is short of something."""
import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RETRYSIM = os.environ["RETRYSIM"]
# A sanitizer reserves terabytes of addresses, so it cannot start under `ulimit -v`.
IS_SANITIZED = b"san_init" in Path(RETRYSIM).read_bytes()
SMALL_MACHINE = {resource.RLIMIT_AS: 256 << 20}


class ProgramTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        (self.folder / name).write_text(content, encoding="utf-8")
        return name

    def retrysim(self, *arguments, limits=None, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL):
        def restrict():
            # Far more than any of these needs: it only turns a hang into a failure.
            for kind, most in {resource.RLIMIT_CPU: 120, **(limits or {})}.items():
                resource.setrlimit(kind, (most, most))

        return subprocess.run([RETRYSIM, *arguments], cwd=self.folder, preexec_fn=restrict,
                              stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8")
