"""Lowers a matrix product to the Matmul API on the cube cores."""

from ascendsim.compiler import dtypes
from ascendsim.compiler.ir.expr import Int, Var, as_int, ceil_div, product, select
from ascendsim.compiler.ir.nodes import Call, For, Statement
from ascendsim.compiler.schedule.context import Context, digits, named
from ascendsim.compiler.schedule.stages import WholeStage

_ROWS, _COLUMNS = 128, 256


def lower_product(stage: WholeStage, context: Context) -> tuple[For, Int]:
    """Also returns the number of tiles. They are narrower if there would be too few for the cores."""
    tensor, (a, b) = stage.tensor, stage.tensor.inputs
    *batch, m, n = tensor.shape
    k, cores = tensor.attributes["depth"], context.chip.cube_cores
    down = context.at_launch("down", ceil_div(m, _ROWS))
    is_few = product(batch) * down * ceil_div(n, _COLUMNS) < cores
    columns = context.at_launch("columns", as_int(select(is_few, _COLUMNS // 4, _COLUMNS)))
    counts = [product(batch), context.at_launch("across", ceil_div(n, columns)), down]
    tile = Var("tile")
    body: list[Statement] = []
    top, left, matrix = (
        named(name, index, body)
        for name, index in zip(("down", "across", "matrix"), digits(tile, counts), strict=True)
    )
    views = [
        context.buffers[each].view(as_int(matrix * size) if each.ndim > 2 else 0)
        for each, size in ((stage.result, m * n), (a, m * k), (b, k * n))
    ]
    options = ", ".join(
        [
            *(str(turned).lower() for turned in tensor.attributes["transposes"]),
            str(128 // dtypes.size_of(a.dtype)),
        ]
    )
    arguments = [*views, m, n, k, top * _ROWS, left * columns, _ROWS, columns]
    body.append(Call(f"MultiplyTile<{options}>", "MTE3", arguments, views[:1], site=tensor.site))
    tiles = context.at_launch("tiles", product(counts))
    loop = context.each_tile(tiles, tile, body, cores)
    loop.overlaps = False
    return loop, tiles
