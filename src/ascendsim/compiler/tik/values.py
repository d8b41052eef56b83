"""TIK's scalars and tensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ascendsim.compiler import dtypes
from ascendsim.compiler.errors import CompileError, NotModelledError
from ascendsim.compiler.graph import Shape, as_shape
from ascendsim.compiler.ir.expr import Arithmetic, Expr, Int, Var, as_expr, as_int, product, same
from ascendsim.compiler.ir.nodes import Assign, Buffer, View
from ascendsim.compiler.schedule.stages import strides_of
from ascendsim.compiler.support.platform import scope_gm, scope_ubuf

if TYPE_CHECKING:
    from ascendsim.compiler.tik.scopes import Scopes


class Scalar(Var):
    def __init__(self, scopes: "Scopes", name: str, dtype: str) -> None:
        super().__init__(name, dtype)
        self._scopes = scopes

    def set_as(self, value: Any) -> None:
        self._scopes.add(Assign(self, as_expr(value)))


class InputScalar(Var):
    """A value that each launch is given."""


@dataclass(frozen=True, eq=False)
class Tensor(Arithmetic):
    """A tensor, or one from an element on. As a scalar it is that element."""

    scopes: "Scopes"
    view: View
    shape: Shape
    is_workspace: bool = False
    is_zeroed: bool = False

    @property
    def buffer(self) -> Buffer:
        return self.view.buffer

    @property
    def dtype(self) -> str:
        return self.view.dtype

    @property
    def name(self) -> str:
        return self.buffer.name

    @property
    def scope(self) -> str:
        return scope_ubuf if self.buffer.in_ub else scope_gm

    @property
    def size(self) -> Int:
        return product(self.shape)

    def expr(self) -> Expr:
        return self.view.load()

    def _at(self, offset: Int, shape: Shape, dtype: str = "") -> "Tensor":
        return Tensor(self.scopes, View(self.buffer, offset, dtype or self.dtype), shape)

    def __getitem__(self, index: Any) -> "Tensor":
        """One index counts elements, whatever the shape. A slice gives its start."""
        indices = index if isinstance(index, tuple) else (index,)
        shape = self.shape if len(indices) > 1 else (self.size,)
        if len(indices) != len(shape):
            raise CompileError(f"{self.name} has {len(shape)} axes, but {len(indices)} indices were given")
        offset = self.view.offset
        for each, extent, stride in zip(indices, shape, strides_of(shape), strict=True):
            if isinstance(each, slice) and each.step not in (None, 1):
                raise NotModelledError("a slice with a step")
            start = as_int((0 if each.start is None else each.start) if isinstance(each, slice) else each)
            if isinstance(start, int) and isinstance(extent, int) and not 0 <= start < extent:
                raise CompileError(f"the index {start} is outside {self.name}, whose extent is {extent}")
            offset = as_int(offset + start * stride)
        return self._at(offset, (as_int(self.size - (offset - self.view.offset)),))

    def __setitem__(self, index: Any, value: Any) -> None:
        self[index].set_as(value)

    def __iter__(self) -> Any:
        raise TypeError("a tensor cannot be iterated over")

    def set_as(self, value: Any) -> None:
        self.scopes.store(self.view, as_expr(value))

    def reshape(self, new_shape: Sequence[Any]) -> "Tensor":
        shape = as_shape(new_shape)
        if (
            isinstance(self.size, int)
            and isinstance(product(shape), int)
            and not same(self.size, product(shape))
        ):
            raise CompileError(
                f"{self.name} has {self.size} elements, so it cannot have the shape {list(shape)}"
            )
        return self._at(self.view.offset, shape)

    def flatten(self) -> "Tensor":
        return self.reshape([self.size])

    def reinterpret_cast_to(self, dtype: str) -> "Tensor":
        dtype = dtypes.checked(dtype)
        old, new = dtypes.size_of(self.dtype), dtypes.size_of(dtype)
        return self._at(
            as_int(self.view.offset * old // new),
            (*self.shape[:-1], as_int(self.shape[-1] * old // new)),
            dtype,
        )
