"""Runs the binary that RETRYSIM names, in a scratch folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, Optional

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.path.abspath(os.environ.get("RETRYSIM", ROOT / "build" / "retrysim"))

# The order is committed at 20 ms and its reply is lost; the retry at 500 ms makes a second one.
LOST_REPLY = """\
name: lost-reply
services:
  client:
    steps:
      - {call: orders, budget: 2s, timeout: 500ms, attempts: 3}
  orders:
    steps:
      - work: 20ms
      - {commit: order, first_id: 42}
faults:
  - {kind: drop_response, at: orders, nth: 1}
"""


class CommandTest(unittest.TestCase):
    """Each test gets an empty working folder, `self.folder`."""

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name: str, content: str) -> str:
        """Writes a file in the working folder and returns its name."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
        return name

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def retrysim(
        self, *arguments: str, status: Optional[int] = 0, stdin: str = ""
    ) -> "subprocess.CompletedProcess[str]":
        """Runs a command and asserts its exit status, unless that is None."""
        done = subprocess.run(
            [BINARY, *arguments], cwd=self.folder, input=stdin, capture_output=True,
            encoding="utf-8", check=False,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def report(self, *arguments: str, status: Optional[int] = 0, stdin: str = "") -> Any:
        """The command's JSON report."""
        done = self.retrysim(*arguments, "--format", "json", status=status, stdin=stdin)
        return json.loads(done.stdout)

    def refusal(self, *arguments: str, stdin: str = "") -> str:
        """What a command that must exit with 2 says on standard error."""
        return self.retrysim(*arguments, status=2, stdin=stdin).stderr
