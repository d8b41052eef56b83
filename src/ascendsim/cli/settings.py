"""The variables with which the commands set up the runtime in a program."""

import os

from ascendsim.runtime.install import toolkit_source

# As mstxGetToolId gives them.
MSOPPROF = 0x1001
MSSANITIZER = 0x1002


def mstx_variables(tool: int) -> dict[str, str]:
    library = toolkit_source() / "lib64/libascendcl.so"
    return {"ASCENDSIM_MSTX_TOOL": str(tool), "MSTX_INJECTION_PATH": str(library)}


def profiler_variables(launches: str) -> dict[str, str]:
    """`launches` is `first`, for the first of each kernel, or `selected`."""
    return {"ASCENDSIM_PROFILE": launches, **mstx_variables(MSOPPROF)}


def progress_interval() -> str:
    return os.environ.get("ASCENDSIM_PROGRESS") or "5"
