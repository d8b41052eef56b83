"""The published timings, and their modelled times.

The figures in `timings.csv` are those that Huawei publishes with the Ascend C best-practice guides of
CANN 9.1, from Atlas A2 boards. The kernels here were written from the guides' descriptions. Where a
description leaves something open that decides the time, the row says what, and does not count.
"""

import csv
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import ascendsim
from ascendsim.runtime.kernels import KernelFile
from ascendsim.runtime.memory import DeviceBuffer

HERE = Path(__file__).parent
BUFFER_BYTES = 2 * 12288**2


@dataclass(frozen=True)
class Row:
    id: str
    family: str
    ladder: str
    kernel: str
    block_dim: int
    arguments: tuple[int, ...]
    published_us: float
    what: str
    left_open: str

    @property
    def chip(self) -> str:
        """The ticks of the bank conflicts are whole cycles at 1800 MHz. The other boards ran at 1850."""
        return "Ascend910B2" if self.family == "banks" else "Ascend910B1"


def read_rows() -> list[Row]:
    with (HERE / "timings.csv").open(encoding="utf-8", newline="") as table:
        return [
            Row(
                block_dim=int(fields.pop("block_dim")),
                arguments=tuple(int(number, 0) for number in fields.pop("arguments").split()),
                published_us=float(fields.pop("published_us")),
                **fields,
            )
            for fields in csv.DictReader(table)
        ]


def build(folder: Path) -> None:
    ascendsim.activate()
    for source in HERE.glob("*.asc"):
        command = ["bisheng", "--npu-arch=dav-2201", "-O2", "-c", source, "-o", folder / f"{source.stem}.o"]
        subprocess.run(command, check=True)


def model(rows: Sequence[Row], folder: Path, costs: Mapping[str, float]) -> dict[str, float]:
    """Microseconds for each row, with these costs changed. A process reads its chip and costs only once."""

    def run(row: Row) -> float:
        settings = {
            "ASCENDSIM_SOC": row.chip,
            "ASCENDSIM_TIMING": "only",
            "ASCENDSIM_THREADS": "1",
            "ASCENDSIM_TIME_LIMIT": "0",
            "ASCENDSIM_COSTS": ",".join(f"{name}={value}" for name, value in costs.items()),
        }
        return float(
            subprocess.check_output([sys.executable, __file__, folder, row.id], env=os.environ | settings)
        )

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return dict(zip((row.id for row in rows), pool.map(run, rows), strict=True))


def _time_of(row: Row, folder: Path) -> float:
    file, name = row.kernel.split(".")
    buffers = [DeviceBuffer(BUFFER_BYTES) for _ in range(3)]
    result = KernelFile(folder / f"{file}.o")[name].launch(
        row.block_dim, *buffers, *row.arguments, timed=True
    )
    assert result.timing is not None
    return int(buffers[2].read(np.int64, 1)[0]) / 50 if row.family == "banks" else result.timing.duration_us


if __name__ == "__main__":
    print(_time_of(next(row for row in read_rows() if row.id == sys.argv[2]), Path(sys.argv[1])))
