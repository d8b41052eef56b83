"""What the stages of one kernel share as they are lowered."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ascendsim.chips import Chip
from ascendsim.compiler.graph import Tensor
from ascendsim.compiler.ir.expr import Int, Var, ceil_div, upper_bound
from ascendsim.compiler.ir.nodes import CORE, CORES, Assign, Buffer, For, Statement


@dataclass
class Context:
    chip: Chip
    buffers: dict[Tensor, Buffer]
    overlaps: bool
    tiling: dict[Var, Int] = field(default_factory=dict)
    """What a launch computes from the shapes, and passes as tiling data."""

    def at_launch(self, name: str, value: Int) -> Int:
        if isinstance(value, (int, Var)):
            return value
        var = Var(name, bounds=(0, None if upper_bound(value) == float("inf") else int(upper_bound(value))))
        self.tiling[var] = value
        return var

    def each_tile(self, tiles: Int, tile: Var, body: list[Statement], cores: int) -> For:
        """The cores take tiles in turns."""
        turn = Var("turn")
        overlaps = self.overlaps and not (isinstance(tiles, int) and tiles <= cores)
        body.insert(0, Assign(tile, CORE + turn * CORES, defines=True))
        return For(turn, 0, ceil_div(tiles - CORE, CORES), body, overlaps)


def named(name: str, value: Int, body: list[Statement]) -> Int:
    if isinstance(value, (int, Var)):
        return value
    body.append(Assign(var := Var(name), value, defines=True))
    return var


def digits(number: Int, bases: list[Int]) -> Iterator[Int]:
    """Its indices in a space of these extents, from the innermost."""
    for position, base in enumerate(bases[::-1], 1):
        yield 0 if isinstance(base, int) and base == 1 else number % base if position < len(bases) else number
        number = number // base
