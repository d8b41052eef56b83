"""An Ascend NPU in a `pip install`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ascendsim.runtime.findings import Finding, Location
    from ascendsim.runtime.operators import Operator, OperatorError, OperatorRun, OperatorTiling

__all__ = [
    "Finding",
    "Location",
    "Operator",
    "OperatorError",
    "OperatorRun",
    "OperatorTiling",
    "activate",
    "load_operator",
]


def activate() -> Path:
    """Makes the toolkit visible to this process and its children, and returns its folder."""
    from ascendsim.toolchain import activation

    return activation.activate()


def load_operator(folder: str | os.PathLike[str], op_type: str | None = None) -> "Operator":
    """Builds the project in `folder`, unless nothing changed, and returns its operator to call on arrays.

    The folder holds `op_host/` and `op_kernel/`. `op_type` chooses among several operators.
    """
    from ascendsim.runtime.operators import Operator
    from ascendsim.toolchain.operator_choice import build_operator

    api_library, definition = build_operator(Path(folder), op_type)
    return Operator(api_library, definition.type)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The classes load on first use, because the compiler driver imports this package for every file."""
        if name not in __all__:
            raise AttributeError(f"module 'ascendsim' has no attribute {name!r}")
        from ascendsim.runtime import findings, operators

        return getattr(findings if name in ("Finding", "Location") else operators, name)
