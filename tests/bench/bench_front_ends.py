"""The same jobs through the C API and the playground, beside the command line."""
from pathlib import Path

from measure import (HERE, ORDER_42, RETRYSIM, SCENARIOS, TOOLS, best_of, duration, generated, row,
                     time_once)

RETRY = SCENARIOS / "retry.yaml"
TEN_SERVICES = SCENARIOS / "ten-services.yaml"


def command_line(command: str, file: Path) -> str:
    return f"`retrysim {command}`: {duration(best_of([RETRYSIM, command, file], rounds=3).wall)}"


def api() -> None:
    for job, file, command in [
            ("load", ORDER_42, ""), ("load", generated("chain", 10_000), ""),
            ("run", ORDER_42, "run"), ("run", RETRY, "run"), ("observe", RETRY, ""),
            ("check", ORDER_42, "check"), ("check", TEN_SERVICES, "check")]:
        seconds = float(time_once([TOOLS / "api", job, file]).output)
        row(f"{job} `{file.name}`", duration(seconds), command and command_line(command, file))


def playground() -> None:
    browser = HERE.parent / "browser"
    needs = (HERE.parents[1] / "build/playground.html", browser / "node_modules")
    if not all(path.exists() for path in needs):
        row("in Chromium", "not measured: run `make browser-test` first")
        return
    for job, file in [("run", ORDER_42), ("run", RETRY), ("run", generated("chain", 1_000)),
                      ("check", ORDER_42), ("check", TEN_SERVICES)]:
        times = time_once(["node", browser / "time.js", job, file]).output.split()
        row(f"{job} `{file.name}`", duration(min(map(float, times))), command_line(job, file))
