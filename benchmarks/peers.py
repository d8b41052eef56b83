"""The sanitizer beside two other interpreters of tiled kernels, on one thread. Each runs if it is installed.

Triton's interpreter checks no races. Pallas's TPU interpret mode has its race checks on.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from measure import BISHENG, EXAMPLES, Row, best_time

# Pallas takes minutes on more, since its time grows faster than the work.
COUNT, ADD_TILE = 1 << 18, 2048
SIDE, TILE = 512, 128

# For "add" and "matmul": a function that runs it on the inputs, and returns the result.
Work = dict[str, Callable[[], Any]]

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.normal(size=(2, COUNT)).astype(np.float16)
A, B = RANDOM.normal(size=(2, SIDE, SIDE)).astype(np.float16)


def ascendsim_work(scratch: Path) -> Work:
    from ascendsim.runtime.kernels import KernelFile
    from ascendsim.runtime.memory import DeviceBuffer

    for name in ("add", "matmul"):
        text = (EXAMPLES / f"{name}.asc").read_text(encoding="utf-8")
        source = scratch / f"peer_{name}.asc"
        source.write_text(re.sub(r"(kTile[MNK] =) \d+", rf"\1 {TILE}", text), encoding="utf-8")
        subprocess.run([*BISHENG, "-c", source, "-o", source.with_suffix(".o")], check=True)
    add, matmul = (KernelFile(scratch / f"peer_{name}.o")[name] for name in ("add", "matmul"))
    x, y, z, a, b = map(DeviceBuffer.from_array, (X, Y, X, A, B))
    c = DeviceBuffer(4 * SIDE * SIDE)
    return {
        "add": lambda: add.launch(48, x, y, z, COUNT, ADD_TILE) and z.read(np.float16),
        "matmul": lambda: matmul.launch(24, a, b, c, SIDE, SIDE, SIDE) and c.read(np.float32, (SIDE, SIDE)),
    }


def triton_work(_scratch: Path) -> Work:
    os.environ["TRITON_INTERPRET"] = "1"
    import torch
    from triton_kernels import add, matmul

    x, y, a, b = map(torch.from_numpy, (X, Y, A, B))
    z, c = torch.empty_like(x), torch.empty(SIDE, SIDE)
    return {
        "add": lambda: add[(COUNT // ADD_TILE,)](x, y, z, ADD_TILE) or z.numpy(),
        "matmul": lambda: matmul[(SIDE // TILE,) * 2](a, b, c, SIDE, TILE) or c.numpy(),
    }


def pallas_work(_scratch: Path) -> Work:
    import jax
    from jax.experimental import pallas
    from jax.experimental.pallas import tpu

    def add(x: Any, y: Any, z: Any) -> None:
        z[...] = x[...] + y[...]

    def matmul(a: Any, b: Any, c: Any) -> None:
        @pallas.when(pallas.program_id(2) == 0)
        def _() -> None:
            c[...] = jax.numpy.zeros_like(c)

        c[...] += jax.numpy.dot(a[...], b[...], preferred_element_type=np.float32)

    def compiled(body: Any, shape: tuple[int, ...], dtype: Any, grid: tuple[int, ...], *specs: Any) -> Any:
        result, checks = jax.ShapeDtypeStruct(shape, dtype), tpu.InterpretParams(detect_races=True)
        return jax.jit(
            pallas.pallas_call(
                body, result, grid=grid, in_specs=specs[:2], out_specs=specs[2], interpret=checks
            )
        )

    row = pallas.BlockSpec((ADD_TILE,), lambda i: (i,))
    places = (lambda i, j, k: (i, k), lambda i, j, k: (k, j), lambda i, j, k: (i, j))
    tiles = (pallas.BlockSpec((TILE, TILE), place) for place in places)
    run_add = compiled(add, (COUNT,), np.float16, (COUNT // ADD_TILE,), row, row, row)
    run_matmul = compiled(matmul, (SIDE, SIDE), np.float32, (SIDE // TILE,) * 3, *tiles)
    return {"add": lambda: np.asarray(run_add(X, Y)), "matmul": lambda: np.asarray(run_matmul(A, B))}


def seconds_of(name: str, scratch: Path) -> dict[str, float]:
    """In a process of its own, which may use one core."""
    environment = os.environ | {"ASCENDSIM_CHECK": "1", "ASCENDSIM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    output = subprocess.check_output([sys.executable, __file__, name, scratch], env=environment)
    return dict(json.loads(output))


def peers(scratch: Path) -> Iterator[Row]:
    installed = [name for name, module in (("triton", "triton"), ("pallas", "jax")) if find_spec(module)]
    if len(installed) < 2:
        print("pip install triton jax, to compare the sanitizer with both of their interpreters")
    ours = seconds_of("ascendsim", scratch) if installed else {}
    for name in installed:
        for (work, theirs), goal in zip(seconds_of(name, scratch).items(), (100, 20), strict=True):
            detail = f"{ours[work] * 1e3:.1f} ms against {theirs * 1e3:.0f} ms"
            yield Row(
                f"checked {work} on 1 thread, against {name}",
                theirs / ours[work],
                goal,
                "x faster",
                detail,
                at_least=True,
            )


def main(name: str, scratch: str) -> None:
    work = {"ascendsim": ascendsim_work, "triton": triton_work, "pallas": pallas_work}[name](Path(scratch))
    np.testing.assert_array_equal(work["add"](), X + Y)
    np.testing.assert_allclose(work["matmul"](), A.astype(np.float32) @ B.astype(np.float32), atol=1e-2)
    # Only now, because JAX hangs if it finds a single core when it starts.
    core = min(os.sched_getaffinity(0))
    for thread in Path("/proc/self/task").iterdir():
        os.sched_setaffinity(int(thread.name), {core})
    print(
        json.dumps(
            {each: best_time(run, runs=15 if name == "ascendsim" else 3) for each, run in work.items()}
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
