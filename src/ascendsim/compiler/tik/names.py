"""The module `tik` as operators import it."""

from typing import Any

from ascendsim.compiler.dsl.tvm import all as all
from ascendsim.compiler.dsl.tvm import any as any
from ascendsim.compiler.ir.expr import binary
from ascendsim.compiler.support import platform
from ascendsim.compiler.support.platform import scope_cbuf as scope_cbuf
from ascendsim.compiler.support.platform import scope_gm as scope_gm
from ascendsim.compiler.support.platform import scope_ubuf as scope_ubuf
from ascendsim.compiler.tik.program import Tik as Tik

scope_cbuf_out = "local.L1OUT"


def negate(condition: Any) -> Any:
    return binary("==", condition, 0)


class Dprofile:
    """The chip is the current one, whatever is named here."""

    def __init__(self, *_names: Any, **_named: Any) -> None:
        self._chip = platform.current_chip()

    def get_unified_buffer_size(self) -> int:
        return self._chip.ub_bytes

    def get_l1_buffer_size(self) -> int:
        return self._chip.l1_bytes

    def get_aicore_num(self) -> int:
        return self._chip.vector_cores
