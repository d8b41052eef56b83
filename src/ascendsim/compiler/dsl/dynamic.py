"""Dynamic shapes: cases of inputs, and variables for their unknown extents."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import product
from typing import Any

from ascendsim.compiler.errors import CompileError, NotModelledError
from ascendsim.compiler.ir.expr import Int, Var

Bounds = tuple[int, int | None]

_MOST_BROADCAST_INPUTS = 4


class OpPatternMode:
    NONE = ""
    ELEWISE = "elewise"
    ELEWISE_WITH_BROADCAST = "broadcast"
    REDUCE = "reduce"
    NORM = "norm"


class Flattened(Var):
    """The size of an input of any shape."""


def compute(*_operator: Any) -> AbstractContextManager[None]:
    return nullcontext()


def var(name: str, bound: Bounds | None = None, dtype: str = "int32") -> Var:
    return Var(name, dtype, bound or (0, None))


def _ranges(described: dict[str, Any]) -> list[Bounds]:
    shape = described["shape"]
    given = described.get("range") or [(1, None)] * len(shape)
    if len(given) != len(shape):
        raise CompileError(f"the shape {list(shape)} and its range {list(given)} must be equally long")
    return [
        (size, size) if size >= 0 else (least, most) for size, (least, most) in zip(shape, given, strict=True)
    ]


def _with_ranges(described: dict[str, Any], ranges: Sequence[Bounds], mode: str) -> dict[str, Any]:
    shape = [least if least == most else -1 for least, most in ranges]
    return described | {"shape": shape, "range": list(ranges), "mode": mode}


def classify(ins: Sequence[Any], mode: str, extra_params: Any = None) -> list[list[Any]]:
    """Each case is a copy of `ins`, and becomes one entry of the kernel."""
    if mode == OpPatternMode.ELEWISE:
        return [_flattened(ins)]
    if any(isinstance(each, dict) and -2 in each.get("shape", ()) for each in ins):
        raise NotModelledError(f"classify with an unknown rank in mode {mode}")
    if mode == OpPatternMode.ELEWISE_WITH_BROADCAST:
        return _broadcast_cases(ins)
    if mode not in (OpPatternMode.REDUCE, OpPatternMode.NORM):
        raise NotModelledError(f"classify in mode {mode!r}")
    case = []
    for each in ins:
        if isinstance(each, dict) and each.get("rel_pos_to_reduce") == "axis":
            if (axes := each.get("value", each.get("const_value"))) is None:
                raise NotModelledError("classify with axes that are known only at launch")
            each = each | {"value": list(axes)}
        case.append(each)
    return [case]


def _flattened(ins: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    least, most = 0, None
    for described in ins:
        if -2 not in described["shape"]:
            low, high = 1, 1
            for bounds in _ranges(described):
                low, high = low * bounds[0], high * (bounds[1] or 0)
            least, most = max(least, low), min(filter(None, (most, high)), default=None)
    if most is not None and least > most:
        raise CompileError("classify: in mode elewise the inputs must be able to have one size")
    return [_with_ranges(described, [(least, most)], "flattened") for described in ins]


def _broadcast_cases(ins: Sequence[dict[str, Any]]) -> list[list[Any]]:
    """Each choice of last axes, whole or 1, is a case. The other axes are left to the launch."""
    if len(ins) > _MOST_BROADCAST_INPUTS:
        raise NotModelledError(f"classify with more than {_MOST_BROADCAST_INPUTS} inputs to broadcast")
    rank = max(1, *(len(described["shape"]) for described in ins))
    ranges = [[(1, 1)] * (rank - len(described["shape"])) + _ranges(described) for described in ins]
    choices = [[own[-1]] + [(1, 1)] * (own[-1][0] <= 1 and own[-1] != (1, 1)) for own in ranges]
    cases = [
        [
            _with_ranges(described, [*own[:-1], last], "broadcast")
            for described, own, last in zip(ins, ranges, lasts, strict=True)
        ]
        for lasts in product(*choices)
        if len({least for least, most in lasts if least == most != 1}) <= 1
    ]
    if not cases:
        raise CompileError("classify: the last axes of the inputs cannot be broadcast to each other")
    return cases[:-1] if len(cases) > 1 and all(len(each) == 2 for each in choices) else cases


def variable_shape(inputs: Sequence[dict[str, Any]], op_mode: str = "elewise") -> list[list[Int]]:
    """Axes that line up from the right share a variable, unless one of them may be broadcast at launch."""
    shared: dict[int, Int] = {}
    shapes: list[list[Int]] = []
    columns = [(_ranges(described)[::-1], described.get("mode")) for described in inputs]
    for (ranges, _mode), described in zip(columns, inputs, strict=True):
        if described.get("rel_pos_to_reduce") == "axis":
            continue
        shared |= {back: least for back, (least, most) in enumerate(ranges) if least == most != 1}
    for number, (ranges, mode) in enumerate(columns):
        shape: list[Int] = []
        for back, bounds in enumerate(ranges):
            fresh = (Flattened if mode == "flattened" else Var)(
                f"dim{number}_{len(ranges) - 1 - back}", bounds=bounds
            )
            if bounds[0] == bounds[1]:
                shape.append(bounds[0])
            else:
                is_own = mode == "broadcast" and back != 0 and bounds[0] <= 1
                shape.append(fresh if is_own else shared.setdefault(back, fresh))
        shapes.append(shape[::-1])
    return shapes
