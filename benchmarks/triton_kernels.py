"""The add and the matmul in Triton, whose interpreter looks for `tl` among a kernel's globals."""

from typing import Any

import triton
import triton.language as tl


@triton.jit
def add(x: Any, y: Any, z: Any, tile: tl.constexpr) -> None:
    at = tl.program_id(0) * tile + tl.arange(0, tile)
    tl.store(z + at, tl.load(x + at) + tl.load(y + at))


@triton.jit
def matmul(a: Any, b: Any, c: Any, side: tl.constexpr, tile: tl.constexpr) -> None:
    steps = tl.arange(0, tile)
    rows, columns = tl.program_id(0) * tile + steps, tl.program_id(1) * tile + steps
    sums = tl.zeros((tile, tile), tl.float32)
    for start in range(0, side, tile):
        left = tl.load(a + rows[:, None] * side + (start + steps)[None, :])
        right = tl.load(b + (start + steps)[:, None] * side + columns[None, :])
        sums += tl.dot(left, right)
    tl.store(c + rows[:, None] * side + columns[None, :], sums)
