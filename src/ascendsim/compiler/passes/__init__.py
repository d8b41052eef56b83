"""The passes over a kernel's IR, in their order."""

from collections.abc import Callable

from ascendsim.compiler.ir.nodes import Allocate, Kernel, Statement, copy_of, statements_in
from ascendsim.compiler.passes.allocation import allocate_buffers
from ascendsim.compiler.passes.double_buffering import double_buffers
from ascendsim.compiler.passes.mapping import map_instructions
from ascendsim.compiler.passes.synchronisation import insert_synchronisation

PASSES: tuple[Callable[[Kernel], None], ...] = (
    map_instructions,
    double_buffers,
    allocate_buffers,
    insert_synchronisation,
)


def ub_bytes_of(body: list[Statement], limit: int = 0) -> int:
    """How much of UB the passes will give to this body, which is left as it is."""
    kernel = Kernel("", [], copy_of(body), ub_limit=limit)
    for each in PASSES[: PASSES.index(allocate_buffers) + 1]:
        each(kernel)
    for statement in statements_in(kernel.body):
        if isinstance(statement, Allocate):
            statement.buffer.address, statement.buffer.turn = 0, None
    return kernel.ub_bytes
