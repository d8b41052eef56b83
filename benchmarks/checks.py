"""What the sanitizer and the timing model cost in time and in memory."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from measure import BISHENG, HERE, Row


def _again(option: str) -> dict[str, Row]:
    """A process reads its settings once, so another one runs the same work."""
    output = subprocess.check_output([sys.executable, HERE / "run.py", option])
    return {row.work: row for row in (Row(**fields) for fields in json.loads(output))}


def slowdowns(unchecked: Sequence[Row]) -> Iterator[Row]:
    checked = _again("--checked")
    for row in unchecked:
        other = checked[row.work]
        if row.cost is not None and other.cost is not None:
            yield Row(f"checked: {row.work}", other.cost / row.cost, 3, "x unchecked")
        if "2048^3" in row.work:
            yield Row(f"checked: {row.work}", other.measured, 2, other.unit, other.detail)
    timed = _again("--timed")
    for row in unchecked:
        if row.cost is not None and (cost := timed[row.work].cost) is not None:
            goal = 1 + max(0.5, row.copies * 100e-9 / row.cost)
            yield Row(f"timed: {row.work}", cost / row.cost, round(goal, 2), "x untimed")


def _peak_bytes(command: Sequence[object], **variables: str) -> int:
    words = list(map(str, command))
    return int(subprocess.run(words, env=os.environ | variables, check=True, capture_output=True).stdout)


def profiler_memory(scratch: Path) -> Iterator[Row]:
    """Ten million copies, with a timeline."""
    command = (scratch / "checker_memory", 0, 128, 10)
    profiled = {"ASCENDSIM_TIMING": "1", "ASCENDSIM_PROFILE": "first", "ASCENDSIM_RUN_DIR": str(scratch)}
    extra = _peak_bytes(command, **profiled) - _peak_bytes(command)
    yield Row("profiler memory, ten million instructions", extra / 1e6, 300, "MB")


def checker_memory(scratch: Path) -> Iterator[Row]:
    program = scratch / "checker_memory"
    subprocess.run([*BISHENG, HERE / "checker_memory.asc", "-o", program], check=True)

    def megabytes(*arguments: int) -> float:
        peaks = [_peak_bytes((program, *arguments), ASCENDSIM_CHECK=on) for on in "01"]
        return (peaks[1] - peaks[0]) / 1e6

    # Ten times the 96 MiB of the add, rounded up.
    for pattern, name in enumerate(("tiles", "tiles in turns", "a scatter")):
        yield Row(
            f"checker memory, {name} over 1 GiB", megabytes(pattern, 512, 1), round(2**29 / 1e6) + 100, "MB"
        )
    once = megabytes(0, 8, 10)
    yield Row(
        "its growth, from 10 to 100 passes", megabytes(0, 8, 100) - once, 1, "MB", f"from {once:.0f} MB"
    )
