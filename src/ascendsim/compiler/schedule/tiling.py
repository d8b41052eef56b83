"""Lays a stage's space out in tiles: some rows of the last axis but one, and some columns of the last."""

from dataclasses import dataclass
from itertools import pairwise

from ascendsim.compiler.graph import is_one
from ascendsim.compiler.ir.expr import (
    Int,
    align,
    as_int,
    ceil_div,
    maximum,
    minimum,
    product,
    same,
    upper_bound,
)
from ascendsim.compiler.schedule.context import Context
from ascendsim.compiler.schedule.stages import Access, TileStage

# An instruction has at most 255 repeats, and Brcb takes 8 rows in each.
MOST_ROWS = 248
# A smaller tile is not worth another core.
_LEAST_TILE = 2048
_LINE_ELEMENTS = 256


def accesses_of(stage: TileStage) -> list[Access]:
    return [value.access for value in stage.values if value.access] + [access for _, access in stage.stores]


def simplify(stage: TileStage) -> None:
    """Joins neighbouring axes that all tensors run through alike. The last two must suit a copy."""
    accesses, axes = accesses_of(stage), list(stage.extents)
    joined = [
        (outer, inner)
        for outer, inner in pairwise(axes)
        if outer != stage.parts
        and (outer in stage.reduced) == (inner in stage.reduced)
        and all(
            same(each.strides.get(outer, 0), each.strides.get(inner, 0) * stage.extents[inner])
            for each in accesses
        )
    ]
    for outer, inner in joined:
        stage.extents[inner] = as_int(stage.extents.pop(outer) * stage.extents[inner])
        for access in accesses:
            access.strides.pop(outer, None)
    stage.reduced = [axis for axis in stage.reduced if axis in stage.extents]

    items = list(stage.extents.items())
    if len(items) == (stage.parts is not None) or not all(
        is_one(each.strides.get(items[-1][0], 1)) for each in accesses
    ):
        items.append((-1, 1))
        for access in accesses:
            access.strides[-1] = 1
    lacks_rows = len(items) < 2 + (stage.parts is not None)
    if lacks_rows or not all(
        items[-1][0] in each.strides or is_one(each.strides.get(items[-2][0], 1)) for each in accesses
    ):
        items.insert(-1, (-2, 1))
    stage.extents = dict(items)


@dataclass(frozen=True)
class Tiling:
    steps: dict[int, Int]
    """How far a tile reaches along each axis."""
    counts: dict[int, Int]
    pitch: Int
    most_rows: int
    most_elements: int
    most_columns: int


def choose(stage: TileStage, context: Context, elements: int, unit: int) -> Tiling:
    """A tile has at most `elements`, in rows that start on a multiple of `unit`."""
    *outer, row, column = stage.extents
    cores, height, width = (
        context.chip.vector_cores,
        maximum(stage.extents[row], 1),
        maximum(stage.extents[column], 1),
    )
    others = maximum(product(stage.extents[axis] for axis in outer if axis not in stage.reduced), 1)
    elements = elements // unit * unit

    def balanced(extent: Int, most: Int, besides: Int, least: Int) -> Int:
        """Cuts an axis so that its pieces, times `besides` from other axes, share evenly among cores."""
        rounds = ceil_div(ceil_div(extent, most) * besides, cores)
        return minimum(most, maximum(ceil_div(extent, maximum(rounds * cores // besides, 1)), least))

    if column in stage.reduced:
        columns = minimum(width, elements)
    else:
        lines = others * (1 if row in stage.reduced else height)
        wanted = align(
            balanced(width, elements, lines, 256 if stage.reduced else _LEAST_TILE), _LINE_ELEMENTS
        )
        columns = minimum(width, elements, wanted)
    columns = context.at_launch("columns", columns)
    pitch = context.at_launch("pitch", align(columns, unit))
    across = context.at_launch("across", ceil_div(stage.extents[column], columns))
    rows = minimum(height, elements // pitch, MOST_ROWS)
    if row not in stage.reduced:
        besides = maximum(others * (1 if column in stage.reduced else across), 1)
        rows = balanced(height, rows, besides, ceil_div(_LEAST_TILE, pitch))
    elif stage.parts is not None and not any(axis in stage.reduced for axis in outer):
        rows = minimum(
            rows,
            ceil_div(height, ceil_div(stage.extents[stage.parts], across if column in stage.reduced else 1)),
        )
    rows = 1 if is_one(height) else context.at_launch("rows", rows)

    counts = {axis: stage.extents[axis] for axis in outer}
    counts[row] = context.at_launch("down", ceil_div(stage.extents[row], rows))
    # A range that bounds a reduced axis may show that it needs no loop.
    counts[column] = (
        1 if column in stage.reduced and upper_bound(stage.extents[column]) <= elements else across
    )
    most_columns = pitch if isinstance(pitch, int) else elements
    most_rows = rows if isinstance(rows, int) else MOST_ROWS
    steps = {**dict.fromkeys(outer, 1), row: rows, column: columns}
    return Tiling(steps, counts, pitch, most_rows, min(most_rows * most_columns, elements), most_columns)
