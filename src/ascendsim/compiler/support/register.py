"""Registration. A graph compiler would look operators up here; a direct call needs none of it."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

Function = Callable[..., Any]

_operators: dict[str, Function] = {}
_computes: dict[str, Function] = {}


def _into(table: dict[str, Function]) -> Callable[..., Callable[[Function], Function]]:
    def register(op_type: str, *_options: Any, **_named: Any) -> Callable[[Function], Function]:
        def decorate(function: Function) -> Function:
            table[op_type] = function
            return function

        return decorate

    return register


register_operator, register_op_compute = _into(_operators), _into(_computes)
register_operator_compute = register_op_compute
get_operator, get_op_compute = _operators.get, _computes.get
fusion_manager = SimpleNamespace(register=register_op_compute, get_op_compute=get_op_compute)
