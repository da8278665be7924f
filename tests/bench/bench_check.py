"""`check`: against Spin, and over graphs and bounds of growing size."""
import re
import shutil

from measure import (HERE, RETRYSIM, SCENARIOS, Command, Timing, as_json, best_of, duration,
                     generated, row, side_by_side, target, time_once)

GRID_LIMIT_S = 10
# With no bound on drops, nested.pml has about this many states for each ATTEMPTS³.
SPIN_STATES_PER_CUBE = 14


def spin_build(attempts: int) -> str:
    shutil.copy(HERE / "baselines/nested.pml", ".")
    return f"spin -DK=-1 -DATTEMPTS={attempts} -a nested.pml && gcc -O2 -DSAFETY pan.c -o pan"


def spin_states(timing: Timing) -> int:
    found = re.search(rb"errors: 0\s+(\S+) states, stored", timing.output)
    if not found or b"too small" in timing.output:
        raise RuntimeError(f"Spin did not finish its search:\n{timing.output.decode()}")
    return int(float(found[1]))


def model_to_verdict() -> None:
    ours, spin = side_by_side([RETRYSIM, "check", SCENARIOS / "nested.yaml"],
                              ["sh", "-c", f"{spin_build(3)} && ./pan -w16"])
    ratio = spin.wall / ours.wall
    row("`nested.yaml`, any number of drops, model to verdict",
        f"{duration(ours.wall)}, **1/{ratio:.0f}**",
        f"Spin: {duration(spin.wall)}, {spin_states(spin)} states", target("≤ 1/50", ratio >= 50))


def states_per_second(command: Command, states: int) -> None:
    time_once(["sh", "-c", spin_build(round((states / SPIN_STATES_PER_CUBE) ** (1 / 3)))])
    ours, spin = side_by_side(
        command, ["./pan", f"-w{states.bit_length() + 1}"], rounds=3)
    row("states a second", f"{states / ours.wall:,.0f}, of {states:,}",
        f"Spin, search alone: {spin_states(spin) / spin.wall:,.0f}, of {spin_states(spin):,}")


def reach(timing: Timing) -> str:
    report = timing.report()
    figures = (f"{duration(timing.wall)}, {report['reach']['states']:,} states,"
               f" {timing.peak_mib:.0f} MiB")
    if report["complete"]:
        return figures
    return f"stopped at {figures}; bound completed: {report['reach']['completed_faults']}"


def grid() -> dict[int, Command]:
    """Returns the checks that took under two seconds, by their number of states."""
    quick = {}
    for services in (5, 10, 20):
        for faults in (2, 3, 4):
            command = as_json("check", generated("tree", services), "--max-faults", str(faults))
            timing = time_once(command, GRID_LIMIT_S)
            row(f"{services} services, {faults} faults of the default kinds", reach(timing))
            if timing.report()["complete"] and timing.wall < 2:
                quick[timing.report()["reach"]["states"]] = command
    return quick


def check() -> None:
    timing = best_of(as_json("check", SCENARIOS / "ten-services.yaml"), rounds=3)
    row("`ten-services.yaml`, default check", reach(timing), "", target("≤ 1 s", timing.wall <= 1))
    quick = grid()
    if not shutil.which("spin"):
        row("against Spin", "not measured: install `spin`")
        return
    model_to_verdict()
    states_per_second(quick[max(quick)], max(quick))
