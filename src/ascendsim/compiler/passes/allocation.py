"""Gives each buffer an address in UB. Buffers that are never live at once share bytes."""

from ascendsim.compiler.ir.nodes import Allocate, Buffer, For, Kernel, Statement, accesses_of


def _lives(kernel: Kernel) -> dict[Buffer, list[int]]:
    """From the first use to the last. A use in a loop that the buffer outlasts counts for the whole loop."""
    depths: dict[Buffer, int] = {}
    uses: dict[Buffer, list[list[int]]] = {}
    clock = 0

    def visit(body: list[Statement], loops: list[tuple[For, list[int]]]) -> None:
        nonlocal clock
        for statement in body:
            clock += 1
            span = [clock, clock]
            if isinstance(statement, Allocate):
                turn = statement.buffer.turn
                doubling = (depth for depth, (loop, _) in enumerate(loops) if loop.var is turn)
                depths[statement.buffer] = next(doubling, len(loops))
            for buffer, _pipe, _writes in accesses_of(statement):
                if buffer.in_ub:
                    uses.setdefault(buffer, []).append(
                        loops[depths[buffer]][1] if depths[buffer] < len(loops) else span
                    )
            for inner in statement.bodies:
                visit(inner, [*loops, (statement, span)] if isinstance(statement, For) else loops)
            span[1] = clock

    visit(kernel.body, [])
    return {
        buffer: [min(span[0] for span in spans), max(span[1] for span in spans)]
        for buffer, spans in uses.items()
    }


def _lowest_gap(size: int, others: list[Buffer]) -> int:
    address = 0
    for other in sorted(others, key=lambda each: each.address):
        if address + size <= other.address:
            break
        address = max(address, other.address + other.bytes)
    return address


def _place_in_time(lives: dict[Buffer, list[int]]) -> None:
    live: list[Buffer] = []
    for buffer in sorted(lives, key=lambda each: lives[each][0]):
        live = [other for other in live if lives[other][1] >= lives[buffer][0]]
        buffer.address = _lowest_gap(buffer.bytes, live)
        live.append(buffer)


def _place_by_size(lives: dict[Buffer, list[int]], largest_first: bool) -> None:
    placed: list[Buffer] = []
    for buffer in sorted(lives, key=lambda each: each.bytes, reverse=largest_first):
        first, last = lives[buffer]
        rivals = [other for other in placed if lives[other][0] <= last and first <= lives[other][1]]
        buffer.address = _lowest_gap(buffer.bytes, rivals)
        placed.append(buffer)


def allocate_buffers(kernel: Kernel) -> None:
    """Placing by size takes longer, but leaves fewer gaps. If nothing fits, the largest buffer overhangs."""
    lives = _lives(kernel)

    def end() -> int:
        return max((buffer.address + buffer.bytes for buffer in lives), default=0)

    _place_in_time(lives)
    for largest_first in (True, False):
        if kernel.ub_limit and end() > kernel.ub_limit:
            _place_by_size(lives, largest_first)
    kernel.ub_bytes = end()
