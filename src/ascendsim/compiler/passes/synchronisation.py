"""Inserts a flag or a barrier wherever two accesses to the same bytes are not yet ordered, and nowhere else.

A flag is set and waited for right before the later access. The halves of a doubled buffer are the exception:
a turn signals when it has done with its half, and the next turn but one waits for that.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ascendsim.compiler.ir.nodes import (
    Barrier,
    Block,
    Buffer,
    Flag,
    For,
    If,
    Kernel,
    Pipe,
    Statement,
    accesses_of,
    statements_in,
)


class _Use(NamedTuple):
    place: Buffer | None
    """The buffer if it is in GM."""
    start: int
    end: int
    pipe: Pipe
    writes: bool
    turn: int
    """Names the loop that doubles the buffer."""

    def clashes(self, other: "_Use") -> bool:
        meet = self.place is other.place and self.start < other.end and other.start < self.end
        return meet and (self.writes or other.writes)


# For each earlier use, the pipes that are known to start their next work after it.
State = dict[_Use, frozenset[Pipe]]

_ALL_PIPES: frozenset[Pipe] = frozenset(("S", "V", "MTE2", "MTE3"))


def insert_synchronisation(kernel: Kernel) -> None:
    _visit(kernel.body, {}, 0)


def _uses(statement: Statement) -> Iterator[_Use]:
    for buffer, pipe, writes in accesses_of(statement):
        if buffer.in_ub:
            yield _Use(None, buffer.address, buffer.address + buffer.bytes, pipe, writes, id(buffer.turn))
        elif buffer.is_shared:
            yield _Use(buffer, 0, 1, pipe, writes, id(None))


def _all_uses(statement: Statement) -> list[_Use]:
    return list(dict.fromkeys(use for each in statements_in([statement]) for use in _uses(each)))


def _order(state: State, source: Pipe, target: Pipe) -> None:
    """All that the scalar unit waits for is done before anything that it issues later."""
    reached = _ALL_PIPES if target == "S" else frozenset([target])
    for use, after in list(state.items()):
        if use.pipe == source or (source in after and source != target):
            state[use] = after | reached
            if state[use] == _ALL_PIPES:
                del state[use]


def _settle(uses: list[_Use], state: State) -> list[Statement]:
    """What must come before these uses. Flags go first, since they may make a barrier needless."""
    inserted: list[Statement] = []
    for within_pipe in (False, True):
        for use in uses:
            for earlier in reversed(list(state)):
                is_open = earlier in state and use.pipe not in state[earlier] and use.clashes(earlier)
                if is_open and (earlier.pipe == use.pipe) == within_pipe:
                    flags = [Flag(sets, earlier.pipe, use.pipe, 0) for sets in (True, False)]
                    inserted += [Barrier(use.pipe)] if within_pipe else flags
                    _order(state, earlier.pipe, use.pipe)
    return inserted


def _merged(first: State, second: State) -> State:
    return {use: first.get(use, _ALL_PIPES) & second.get(use, _ALL_PIPES) for use in first | second}


def _visit(body: list[Statement], state: State, level: int) -> State:
    """It may run over a body again, and then counts what it inserted before."""
    result: list[Statement] = []
    for statement in body:
        if isinstance(statement, Flag):
            if not statement.sets and isinstance(statement.id, int) and statement.id == 0:
                _order(state, statement.source, statement.target)
        elif isinstance(statement, Barrier):
            if statement.pipe == "ALL" or statement.pipe == "CORES":
                state.clear()
            else:
                _order(state, statement.pipe, statement.pipe)
        uses = _all_uses(statement) if isinstance(statement, For) else list(_uses(statement))
        result += _settle(uses, state)
        if isinstance(statement, For):
            result += _visit_loop(statement, state, level)
            continue
        result.append(statement)
        if isinstance(statement, If):
            state = _merged(*(_visit(inner, dict(state), level) for inner in statement.bodies))
        elif isinstance(statement, Block):
            state = _visit(statement.body, state, level)
        else:
            for use in uses:
                # A scalar load is complete at once, and the scalar unit orders itself.
                if use.pipe != "S" or use.writes:
                    state.pop(use, None)
                    state[use] = frozenset(["S"] if use.pipe == "S" else [])
    body[:] = result
    return state


def _visit_loop(loop: For, state: State, level: int) -> list[Statement]:
    """All that came before is settled already, so the body starts afresh. The state is brought up to date."""
    inner_level = level + loop.overlaps
    carried: State = {}
    while True:
        end = _visit(loop.body, dict(carried), inner_level)
        again = _merged(carried, {use: after for use, after in end.items() if use.turn != id(loop.var)})
        if again == carried:
            break
        carried = again
    around = _hand_over(loop, end, level) if loop.overlaps else []
    state.update(_merged(state, end))
    primed = [Flag(True, source, target, number) for source, target, number in around]
    return [*primed, loop, *(Flag(False, flag.source, flag.target, flag.id) for flag in primed)]


def _hand_over(loop: For, end: State, level: int) -> list[tuple[Pipe, Pipe, int]]:
    """Orders a turn's uses of its halves after the last turn but one. Returns the flags to prime."""
    loop.overlaps = False  # it is done, should an outer loop be visited again
    by_buffer: dict[int, list[tuple[int, _Use]]] = {}
    for position, statement in enumerate(loop.body):
        for use in _all_uses(statement):
            if use.turn == id(loop.var):
                by_buffer.setdefault(use.start, []).append((position, use))
    spans: dict[tuple[Pipe, Pipe], list[int]] = {}
    for uses in by_buffer.values():
        (start, first), (stop, last) = uses[0], uses[-1]
        pipes = list(dict.fromkeys(use.pipe for _position, use in uses))
        leads = first.writes and not loop.body[start].bodies
        ends = (
            not loop.body[stop].bodies
            and last.pipe != "S"
            and all(use.pipe == last.pipe or last.pipe in end.get(use, _ALL_PIPES) for _position, use in uses)
        )
        for source in [last.pipe] if ends else pipes:
            for target in [first.pipe] if leads else pipes:
                spans.setdefault((source, target), []).extend((start, stop))
    before: dict[int, list[Statement]] = {}
    after: dict[int, list[Statement]] = {}
    first_id, primed = 1 + 2 * level, []
    for (source, target), positions in spans.items():
        if source != target:
            before.setdefault(min(positions), []).append(
                Flag(False, source, target, (loop.var & 1) + first_id)
            )
            after.setdefault(max(positions), []).append(Flag(True, source, target, (loop.var & 1) + first_id))
            primed += [(source, target, first_id + half) for half in range(2)]
        elif source != "S":
            before.setdefault(min(positions), []).append(Barrier(source))
    loop.body[:] = [
        each
        for position, own in enumerate(loop.body)
        for each in (*before.get(position, []), own, *after.get(position, []))
    ]
    return primed
