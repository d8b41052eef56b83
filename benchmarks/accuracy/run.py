"""Prints the modelled against the published time of each row, and fails if the goal is missed.

Then, unless `--quick` is given, it prints the error of each family when that is left out of the fit.
"""

import sys
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from holdout import held_out
from rich.console import Console
from rich.table import Table
from rows import Row, build, model, read_rows

MEAN_GOAL, ROW_GOAL, LADDER_STEP = 0.10, 0.25, 1.05


def errors(rows: Sequence[Row], times: dict[str, float]) -> list[float]:
    return [abs(times[row.id] / row.published_us - 1) for row in rows if row.id in times]


def out_of_order(rows: Sequence[Row], times: dict[str, float]) -> list[str]:
    return [
        f"{faster.id} and {slower.id}"
        for faster, slower in combinations(sorted(rows, key=lambda row: row.published_us), 2)
        if faster.ladder == slower.ladder
        and slower.published_us > LADDER_STEP * faster.published_us
        and times[slower.id] <= times[faster.id]
    ]


def show(rows: Sequence[Row], times: dict[str, float]) -> None:
    table = Table("Row", "", "Published, us", "Modelled, us", "Error", "Not counted, since it leaves open")
    for row in rows:
        time = times[row.id]
        error = f"{time / row.published_us - 1:+.1%}"
        table.add_row(row.id, row.what, f"{row.published_us:.1f}", f"{time:.1f}", error, row.left_open)
    Console(width=130).print(table)


def main() -> int:
    rows = read_rows()
    counted = [row for row in rows if not row.left_open]
    with TemporaryDirectory() as scratch:
        build(Path(scratch))
        times = model(rows, Path(scratch), {})
        show(rows, times)
        found, disorder = errors(counted, times), out_of_order(rows, times)
        print(f"{len(found)} rows: mean error {mean(found):.1%} (goal {MEAN_GOAL:.0%}), ", end="")
        print(f"worst {max(found):.1%} (goal {ROW_GOAL:.0%})")
        print(f"steps of a ladder in the wrong order: {'; '.join(disorder) or 'none'}", flush=True)
        if "--quick" not in sys.argv:
            for family, refitted in held_out(counted, times, Path(scratch)):
                own = errors(counted, refitted)
                print(f"{family} left out of the fit: mean error {mean(own):.1%}, worst {max(own):.1%}")
    return int(mean(found) > MEAN_GOAL or max(found) > ROW_GOAL or bool(disorder))


if __name__ == "__main__":
    sys.exit(main())
