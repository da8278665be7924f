"""Timing whole processes, and printing each figure beside its target."""
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import generate

HERE = Path(__file__).resolve().parent
SCENARIOS = HERE / "scenarios"
ORDER_42 = HERE.parents[1] / "scenarios/lessons/order-42.yaml"
BUILD = Path(os.environ.get("BUILD", HERE.parents[1] / "build")).resolve()
RETRYSIM = BUILD / "retrysim"
TOOLS = BUILD / "tests/bench"
ROUNDS = int(os.environ.get("ROUNDS", 5))

Command = list[str | Path]


@dataclass
class Timing:
    wall: float
    user: float
    peak_mib: float
    output: bytes

    def report(self) -> Any:
        return json.loads(self.output)


def time_once(command: Command, limit_s: int = 120) -> Timing:
    """A command that is still running at the limit gets a Ctrl-C."""
    done = subprocess.run([TOOLS / "stopwatch", str(limit_s), "output", *command],
                          capture_output=True, text=True, check=True)
    status, wall, user, peak_kib = done.stdout.split()
    if status not in ("0", "1", "3") or (status == "3" and command[1] != "check"):
        raise RuntimeError(f"{' '.join(map(str, command))} exited with {status}:\n{done.stderr}")
    return Timing(float(wall), float(user), int(peak_kib) / 1024, Path("output").read_bytes())


def side_by_side(*commands: Command, rounds: int = ROUNDS) -> list[Timing]:
    """Each command's best times. They take turns, so that all meet the same noise."""
    best = [time_once(command) for command in commands]
    for _ in range(rounds - 1):
        for kept, command in zip(best, commands):
            timing = time_once(command)
            kept.wall, kept.user = min(kept.wall, timing.wall), min(kept.user, timing.user)
    return best


def best_of(command: Command, rounds: int = ROUNDS) -> Timing:
    return side_by_side(command, rounds=rounds)[0]


def as_json(*arguments: str | Path) -> Command:
    return [RETRYSIM, *arguments, "--format", "json"]


def generated(kind: str, size: int) -> Path:
    file = Path(f"{kind}-{size}.yaml")
    file.write_text(generate.KINDS[kind](size))
    return file


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= 0.9995 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def target(text: str, met: bool) -> str:
    return f"{text}: {'met' if met else '**missed**'}"


def row(what: str, measured: str, baseline: str = "", *targets: str) -> None:
    print(f"| {what} | {measured} | {baseline} | {'; '.join(targets)} |", flush=True)
