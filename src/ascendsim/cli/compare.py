"""`ascendsim compare`."""

import math
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ascendsim.cli.status import Status
from ascendsim.report import comparison
from ascendsim.report.run_json import read_run_json
from ascendsim.report.summary import printable
from ascendsim.toolchain.errors import UsageError


def compare(
    before: Annotated[Path, Argument(metavar="A.json", help="From `ascendsim run --json`.")],
    after: Annotated[Path, Argument(metavar="B.json")],
    threshold: Annotated[
        float | None,
        Option(
            metavar="PERCENT", min=0, help="Exit with 1 if a kernel, or the run, is this much slower in B."
        ),
    ] = None,
) -> None:
    """Show what changed between two runs."""
    if threshold is not None and math.isnan(threshold):
        raise UsageError("--threshold must be a number")
    result = comparison.compare(read_run_json(before), read_run_json(after))
    print("\n".join(result.lines))
    if threshold is None:
        return
    if result.doubts:
        raise UsageError(f"cannot apply --threshold: {result.doubts[0]}")
    if slower := [name for name, growth in result.growth.items() if 100 * growth > threshold + 1e-9]:
        print(printable(f"ascendsim: more than {threshold:g}% slower: {', '.join(slower)}"), file=sys.stderr)
        raise typer.Exit(Status.FAILED)
