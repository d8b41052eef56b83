"""Which source must be compiled again for the device, and with which macros."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from ascendsim.toolchain import raw_pointers
from ascendsim.toolchain.images import Role

_ARCHITECTURE = ("-D__CCE_AICORE__=220", "-D__NPU_ARCH__=2201", "-D__CCE_IS_AICORE__=1")
MACROS = {
    Role.ANY_CORE: _ARCHITECTURE,
    Role.CUBE: (*_ARCHITECTURE, "-D__DAV_C220_CUBE__", "-D__DAV_CUBE__", "-DASCENDSIM_CORE_IS_CUBE=1"),
    Role.VECTOR: (*_ARCHITECTURE, "-D__DAV_C220_VEC__", "-D__DAV_VEC__", "-DASCENDSIM_CORE_IS_CUBE=0"),
}
HOST_MACROS = ("-DASCENDSIM_CORE_IS_CUBE=0",)
PER_CORE = (Role.CUBE, Role.VECTOR)

_COMMENT_OR_STRING = re.compile(rb'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'', re.DOTALL)
_CORE_MACRO = re.compile(rb"\b__DAV_(?:C220_)?(?:CUBE|VEC)__\b")
_ARCHITECTURE_MACRO = re.compile(rb"\b__(?:CCE_AICORE|NPU_ARCH|CCE_IS_AICORE)__\b")
_CORE_TYPE = re.compile(rb"\b(?:g_coreType|ASCEND_IS_(?:NOT_)?AI[CV])\b")


class DeviceTests:
    """How the user's files ask where they run."""

    def __init__(self, files: Iterable[Path]) -> None:
        # A #line directive may name a file that does not exist.
        self._code = b"\n".join(_COMMENT_OR_STRING.sub(b" ", f.read_bytes()) for f in files if f.is_file())

    def required_passes(self) -> tuple[Role, ...]:
        if _CORE_MACRO.search(self._code):
            return PER_CORE
        # Instrumented kernels get a pass of their own, so that the host's code is not slowed.
        return (Role.ANY_CORE,) if _ARCHITECTURE_MACRO.search(self._code) or self._uses_raw_pointers else ()

    def macros(self, role: Role) -> tuple[str, ...]:
        return (*MACROS[role], raw_pointers.MACRO) if self._uses_raw_pointers else MACROS[role]

    @cached_property
    def _uses_raw_pointers(self) -> bool:
        return raw_pointers.may_use_raw_pointers(self._code.decode("latin-1"))

    def mentions(self, name: str) -> bool:
        return bool(re.search(rf"\b{name}\b".encode(), self._code))

    def asks_core_type(self) -> bool:
        """If so, source that does not compile with a run-time answer may compile with a constant."""
        return bool(_CORE_TYPE.search(self._code))
