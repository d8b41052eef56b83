"""Fits the costs again without one family of timings, to see how well the rest predict it.

The fit is ridge regression on the logarithms of times and costs, with the model linearised at its own costs.
It is drawn towards guesses that use no timing, so a cost that only the absent family shows falls back to
its guess. The family's rows are then run with the costs that come out.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from rows import Row, model

from ascendsim.chips import all_costs

GUESSES = {
    "launch_ns": 1000,
    "core_start_ns": 500,
    "issue_cycles": 2,
    "scalar_access_cycles": 5,
    "matmul_step_cycles": 100,
    "matmul_mdl_step_cycles": 100,
    "pipe_gap_cycles": 4,
    "vector_latency_cycles": 10,
    "write_conflict_cycles": 1,
    "cube_latency_cycles": 30,
    "load_latency_cycles": 30,
    "copy_issue_cycles": 10,
    "requests_in_flight": 32,
    "l2_latency_ns": 100,
    "hbm_latency_ns": 200,
    "l2_efficiency": 0.65,
    "hbm_efficiency": 1,
    "hbm_write_cost": 1,
    "crowd_cost": 1.15,
}
STEP = 1.15
RIDGE = 0.02


def held_out(
    rows: Sequence[Row], modelled: dict[str, float], folder: Path
) -> Iterator[tuple[str, dict[str, float]]]:
    """Each family, and the times of its rows."""
    costs = {name: cost.value for name, cost in all_costs().items() if cost.basis == "fitted"}

    def logarithms(times: dict[str, float]) -> np.ndarray:
        return np.log([times[row.id] for row in rows])

    moved = [logarithms(model(rows, folder, {name: value * STEP})) for name, value in costs.items()]
    slopes = (np.array(moved) - logarithms(modelled)).T / np.log(STEP)
    misses = np.log([row.published_us for row in rows]) - logarithms(modelled)
    to_guesses = np.log([GUESSES[name] / value for name, value in costs.items()])
    for family in dict.fromkeys(row.family for row in rows):
        kept = [row.family != family for row in rows]
        changes = np.linalg.lstsq(
            np.vstack([slopes[kept], RIDGE * np.eye(len(costs))]),
            np.concatenate([misses[kept], RIDGE * to_guesses]),
            rcond=None,
        )[0]
        refitted = dict(zip(costs, np.exp(changes) * list(costs.values()), strict=True))
        yield family, model([row for row in rows if row.family == family], folder, refitted)
