"""The statements of a TIK program, as its `with` blocks nest them."""

from collections.abc import Iterator
from contextlib import contextmanager

from ascendsim.compiler.dtypes import C_TYPES
from ascendsim.compiler.errors import CompileError, user_site
from ascendsim.compiler.ir.expr import Expr, Var
from ascendsim.compiler.ir.nodes import Allocate, Assign, Buffer, Call, Statement, View, accesses_of

_FLUSH = "DataCacheCleanAndInvalid<{}, CacheLine::SINGLE_CACHE_LINE>"


class Scopes:
    def __init__(self) -> None:
        self.body: list[Statement] = []
        self.variables: list[Var] = []
        self._open = [self.body]
        self._visible: list[set[Buffer]] = [set()]

    @property
    def last(self) -> Statement | None:
        return self._open[-1][-1] if self._open[-1] else None

    def add(self, statement: Statement) -> None:
        statement.site = user_site()
        if isinstance(statement, Allocate):
            self._visible[-1].add(statement.buffer)
        for buffer, _pipe, _writes in accesses_of(statement):
            if buffer.in_ub and not any(buffer in each for each in self._visible):
                raise CompileError(f"the tensor {buffer.name} is used outside the scope that defines it")
        self._open[-1].append(statement)

    def store(self, view: View, value: Expr) -> None:
        """A scalar that goes to GM is written back at once, past the data cache."""
        self.add(Assign(view, value))
        if not view.buffer.in_ub:
            self.add(Call(_FLUSH.format(C_TYPES[view.dtype]), "S", [view], [view]))

    @contextmanager
    def within(self, body: list[Statement]) -> Iterator[None]:
        self._open.append(body)
        self._visible.append(set())
        try:
            yield
        finally:
            self._open.pop()
            self._visible.pop()
