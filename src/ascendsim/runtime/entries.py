"""Which of the kernels in an operator's file serves a tiling key."""

import re
from pathlib import Path

# <Op>_<hash>_<key>. A kernel that never tests its key has one entry, without that ending.
_KEYED_NAME = re.compile(r"\w+_[0-9a-f]{8,}_(\d{1,20})")


def entry_for_key(path: Path, names: list[str], key: int | None) -> tuple[str, int | None]:
    """The name of the kernel, and its key unless it serves for any."""
    keyed = {int(match[1]): name for name in names if (match := _KEYED_NAME.fullmatch(name))}
    general = [name for name in names if name not in keyed.values()]
    if key is not None and key in keyed:
        return keyed[key], key
    if len(general) == 1 and (key is not None or not keyed):
        return general[0], None
    if not keyed:
        raise ValueError(
            f"{path} must hold one kernel, or one for each tiling key: it has {', '.join(names) or 'none'}"
        )
    keys = ", ".join(map(str, sorted(keyed)))
    if key is None:
        raise ValueError(
            f"{path} has kernels for the tiling keys {keys}: give tiling_key, or call tiling_func first"
        )
    raise ValueError(f"{path} has no kernel for the tiling key {key}: its keys are {keys}")
