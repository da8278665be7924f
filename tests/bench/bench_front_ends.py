"""The same jobs through the C API and the playground, beside the command line."""
from pathlib import Path

from measure import (ORDER_42, RETRYSIM, SCENARIOS, TOOLS, best_of, duration, generated, row,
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
