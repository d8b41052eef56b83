"""Comparisons and choices."""

from typing import Any

from ascendsim.compiler import graph
from ascendsim.compiler.dsl import tvm
from ascendsim.compiler.dsl.operands import FLOATS, NUMBERS, mixed, require_tensor, tensors
from ascendsim.compiler.errors import CompileError
from ascendsim.compiler.graph import Tensor
from ascendsim.compiler.ir.expr import Expr, as_expr, binary

_OPERATIONS = ("eq", "ne", "lt", "gt", "le", "ge")


def _mode(api: str, operation: str) -> str:
    if operation not in _OPERATIONS:
        raise CompileError(
            f"{api}: operation is {operation!r}, but it must be one of {', '.join(_OPERATIONS)}"
        )
    return operation.upper()


def vcmp(lhs: Tensor, rhs: Any, operation: str = "lt", mode: str = "bool") -> Tensor:
    """With mode `bit`, eight results along the last axis share a byte, the first in its lowest bit."""
    left, right = mixed("vcmp", FLOATS, lhs=require_tensor("vcmp", "lhs", lhs), rhs=rhs)
    truth = graph.compare(_mode("vcmp", operation), left, right)
    if mode == "bool":
        return truth
    if mode != "bit":
        raise CompileError(f"vcmp: mode is {mode!r}, but it must be bool or bit")
    if isinstance(left.shape[-1], int) and left.shape[-1] % 8:
        raise CompileError(f"vcmp: with mode bit, the last axis of lhs {left} must be a multiple of 8")

    def packed(*at: Expr) -> Expr:
        return as_expr(sum(truth(*at[:-1], at[-1] * 8 + bit) << bit for bit in range(8))).astype("uint8")

    result = tvm.compute((*left.shape[:-1], left.shape[-1] // 8), packed, "vcmp")
    result.attributes["unpacked"] = truth
    return result


def _unpacked(bits: Tensor) -> Tensor:
    def truth(*at: Expr) -> Expr:
        return as_expr(binary("&", bits(*at[:-1], at[-1] // 8) >> at[-1] % 8, 1)).astype("bool")

    return bits.attributes.get("unpacked") or tvm.compute(
        (*bits.shape[:-1], bits.shape[-1] * 8), truth, "vsel"
    )


def vsel(condition: Tensor, lhs: Any, rhs: Any) -> Tensor:
    """A condition of uint8 has a bit for each element."""
    if require_tensor("vsel", "condition", condition).dtype not in ("bool", "uint8"):
        raise CompileError(f"vsel: condition is {condition}, but its dtype must be bool or uint8", "E90002")
    truth = _unpacked(condition) if condition.dtype == "uint8" else condition
    choices = mixed("vsel", NUMBERS, lhs=lhs, rhs=rhs)
    for role, choice in zip(("lhs", "rhs"), choices, strict=True):
        if isinstance(choice, Tensor) and not graph.same_shape(choice.shape, truth.shape):
            raise CompileError(f"vsel: condition {condition} does not fit {role} {choice}: broadcast them")
    typed = [each.dtype for kind in (Tensor, Expr) for each in choices if isinstance(each, kind)]
    mode, left, right = truth.attributes.get("comparison", ("NE", truth, 0))
    return graph.select(mode, left, right, choices[0], choices[1], typed[0] if typed else "float16")


def vcmpsel(
    lhs: Tensor, rhs: Any = None, operation: str = "lt", slhs: Any = None, srhs: Any = None
) -> Tensor:
    """By default it compares with 2, and gives `lhs`, or else `rhs` if that is a tensor and 0 if not."""
    require_tensor("vcmpsel", "lhs", lhs)
    if srhs is None:
        srhs = rhs if isinstance(rhs, Tensor) else 0
    operands = mixed(
        "vcmpsel",
        FLOATS,
        lhs=lhs,
        rhs=2 if rhs is None else rhs,
        slhs=lhs if slhs is None else slhs,
        srhs=srhs,
    )
    left, right, then, otherwise = operands
    return graph.select(_mode("vcmpsel", operation), left, right, then, otherwise, left.dtype)


def vlogic(lhs: Tensor, rhs: Tensor | None = None, operation: str = "logic_and") -> Tensor:
    if operation not in ("logic_and", "logic_or", "logic_not"):
        raise CompileError(
            f"vlogic: operation is {operation!r}, but it must be logic_and, logic_or or logic_not"
        )
    operands = {"lhs": lhs} if operation == "logic_not" else {"lhs": lhs, "rhs": rhs}
    numbers = [graph.cast(each, "float16") for each in tensors("vlogic", ["bool"], **operands)]
    if operation == "logic_not":
        return graph.compare("EQ", numbers[0], 0)
    return graph.compare("NE", graph.elementwise("mul" if operation == "logic_and" else "add", *numbers), 0)
