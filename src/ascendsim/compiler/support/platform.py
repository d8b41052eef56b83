"""The chip that kernels are compiled for."""

from typing import Any

from ascendsim.chips import Chip, UnknownChipError, find_chip
from ascendsim.compiler import dtypes
from ascendsim.compiler.errors import CompileError, NotModelledError

SOC_VERSION, FULL_SOC_VERSION, SHORT_SOC_VERSION = "SOC_VERSION", "FULL_SOC_VERSION", "SHORT_SOC_VERSION"
AICORE_TYPE, CORE_NUM, UB_SIZE, L1_SIZE, L2_SIZE = "AICORE_TYPE", "CORE_NUM", "UB_SIZE", "L1_SIZE", "L2_SIZE"
L0A_SIZE, L0B_SIZE, L0C_SIZE = "L0A_SIZE", "L0B_SIZE", "L0C_SIZE"
scope_gm, scope_ubuf, scope_cbuf = "global", "local.UB", "local.L1"
BLOCK_IN = BLOCK_OUT = BLOCK_REDUCE = 16
VECTOR_INST_BLOCK_WIDTH, VECTOR_INST_MAX_REPEAT_TIMES = 256, 255

_chosen: list[Chip] = []


def current_chip() -> Chip:
    return _chosen[-1] if _chosen else find_chip()


def set_current_compile_soc_info(soc_version: str, *_more: Any, **_named: Any) -> None:
    try:
        _chosen[:] = [find_chip(soc_version)]
    except UnknownChipError as error:
        raise NotModelledError(f"the chip {soc_version}") from error


te_set_version = set_current_compile_soc_info


def get_soc_spec(key: str) -> Any:
    """CORE_NUM counts vector cores, on which kernels run unless they multiply matrices."""
    chip = current_chip()
    figures = {
        SOC_VERSION: chip.name,
        FULL_SOC_VERSION: chip.name,
        SHORT_SOC_VERSION: "Ascend910_93" if "_93" in chip.name else "Ascend910B",
        AICORE_TYPE: "VectorCore",
        CORE_NUM: chip.vector_cores,
        "VECTOR_CORE_CNT": chip.vector_cores,
        "CUBE_CORE_CNT": chip.cube_cores,
        **{
            f"{name.upper()}_SIZE": getattr(chip, f"{name}_bytes")
            for name in ("ub", "l1", "l2", "l0a", "l0b", "l0c")
        },
    }
    if key not in figures:
        raise CompileError(f"get_soc_spec: the key is {key!r}, but it must be one of {', '.join(figures)}")
    return figures[key]


def get_bit_len(dtype: str) -> int:
    return 8 * dtypes.size_of(dtypes.checked(dtype))
