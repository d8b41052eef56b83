"""What the sanitizer costs in time and in memory."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from measure import BISHENG, HERE, Row


def slowdowns(unchecked: Sequence[Row]) -> Iterator[Row]:
    """A process reads its settings once, so another one runs the same work with checks on."""
    output = subprocess.check_output([sys.executable, HERE / "run.py", "--checked"])
    checked = {row.work: row for row in (Row(**fields) for fields in json.loads(output))}
    for row in unchecked:
        other = checked[row.work]
        if row.cost is not None and other.cost is not None:
            yield Row(f"checked: {row.work}", other.cost / row.cost, 3, "x unchecked")
        if "2048^3" in row.work:
            yield Row(f"checked: {row.work}", other.measured, 2, other.unit, other.detail)


def checker_memory(scratch: Path) -> Iterator[Row]:
    program = scratch / "checker_memory"
    subprocess.run([*BISHENG, HERE / "checker_memory.asc", "-o", program], check=True)

    def megabytes(*arguments: int) -> float:
        command = [program, *map(str, arguments)]
        peaks = [
            int(
                subprocess.run(
                    command, env=os.environ | {"ASCENDSIM_CHECK": on}, check=True, capture_output=True
                ).stdout
            )
            for on in "01"
        ]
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
