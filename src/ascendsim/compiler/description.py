"""The `.json` beside a built kernel: the vendor's fields, and under `ascendsim` what a launch needs.

A formula is a number, the name of a variable, or a list of an operator and its operands.
"""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

Formula = Any


class _Fields(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class Parameter(_Fields):
    name: str
    role: Literal["input", "output", "scratch", "scalar"]
    dtype: str
    shape: list[Formula]
    is_zeroed: bool = False


class Dimension(_Fields):
    least: int
    most: int | None
    is_flattened: bool
    """It is the size of an input of any shape."""


class Entry(_Fields):
    kernel_name: str
    tiling_key: int = 0
    parameters: list[Parameter]
    block_dim: Formula
    workspace_bytes: Formula | None = None
    """None if the kernel has no such parameter."""
    dimensions: dict[str, Dimension] = {}
    broadcasts: list[tuple[Formula, Formula]] = []
    tiling: dict[str, Formula] | None = None
    """Each is an int64 of the tiling data, and may use those before it."""
    templates: list[str] = []


class Description(_Fields):
    format: Literal[1]
    entries: list[Entry]
