"""The chips that the simulator models. `chips.csv` and `costs.csv` are the only home of their figures.

`chips.csv` comes from the vendor's platform tables and profiler constants. Unconfirmed are the size of the
fixpipe buffer, the memory of the Ascend910B2C, and the bandwidths of that chip and of the Ascend910_93xx.
They are taken from the Ascend910B1 or B2, those within the chip in proportion to the clock.
"""

import csv
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path


class UnknownChipError(ValueError):
    """The name is not that of a modelled chip."""


@dataclass(frozen=True)
class Chip:
    name: str
    cube_cores: int
    vector_cores: int
    clock_mhz: int
    ub_bytes: int
    l1_bytes: int
    l0a_bytes: int
    l0b_bytes: int
    l0c_bytes: int
    bias_table_bytes: int
    fixpipe_buffer_bytes: int
    l2_bytes: int
    memory_bytes: int
    hbm_gbps: int
    l2_gbps: int
    gm_to_ub_gibps: int
    """This and the rest are for one core."""
    ub_to_gm_gibps: int
    gm_to_l1_gibps: int
    l1_to_gm_gibps: int
    l0c_to_gm_gibps: int


@dataclass(frozen=True)
class Cost:
    """A parameter of the timing model."""

    value: float
    basis: str
    """`documented` in the manual, `fitted` to published timings, or `assumed`."""
    source: str


def _rows(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table))


@cache
def all_costs() -> dict[str, Cost]:
    return {row["name"]: Cost(float(row["value"]), row["basis"], row["source"]) for row in _rows("costs.csv")}


@cache
def all_chips() -> tuple[Chip, ...]:
    """Every modelled chip. The first is the default."""
    return tuple(
        Chip(row.pop("name"), **{column: int(value) for column, value in row.items()})
        for row in _rows("chips.csv")
    )


def find_chip(name: str | None = None) -> Chip:
    """The chip of that name, in any case; without a name, the one in `ASCENDSIM_SOC` or the default."""
    wanted = name or os.environ.get("ASCENDSIM_SOC") or all_chips()[0].name
    for chip in all_chips():
        if chip.name.lower() == wanted.lower():
            return chip
    known = ", ".join(chip.name for chip in all_chips())
    raise UnknownChipError(f"unknown chip '{wanted}': ascendsim models {known}")
