"""Gives two halves to each buffer that a copy fills or empties within an overlapped loop.

Successive turns of the loop use the halves in turn, so that one turn's copies run beside another's
arithmetic.
"""

from ascendsim.compiler.ir.nodes import Allocate, For, Kernel, Statement, accesses_of, statements_in

# Each level of overlapped loops takes two event ids of a pair of pipes.
MOST_LEVELS = 2


def double_buffers(kernel: Kernel) -> None:
    accesses = (access for statement in statements_in(kernel.body) for access in accesses_of(statement))
    copied = {buffer for buffer, pipe, _writes in accesses if pipe in ("MTE2", "MTE3")}

    def visit(body: list[Statement], loops: list[For]) -> None:
        for statement in body:
            if isinstance(statement, Allocate) and loops and statement.buffer in copied:
                statement.buffer.turn = loops[-1].var
            if isinstance(statement, For) and statement.overlaps:
                statement.overlaps = len(loops) < MOST_LEVELS
            for inner in statement.bodies:
                visit(
                    inner, [*loops, statement] if isinstance(statement, For) and statement.overlaps else loops
                )

    visit(kernel.body, [])
