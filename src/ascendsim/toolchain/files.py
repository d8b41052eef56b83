"""The per-user folder, and writes that no reader sees half done."""

import os
from pathlib import Path


def home() -> Path:
    """Where the toolkit trees and the build cache live."""
    if folder := os.environ.get("ASCENDSIM_HOME"):
        return Path(folder).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("ascendsim")


def _draft(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{os.urandom(6).hex()}")


def write_atomically(path: Path, content: bytes | memoryview, *, executable: bool = False) -> None:
    draft = _draft(path)
    draft.touch(0o777 if executable else 0o666)
    draft.write_bytes(content)
    draft.replace(path)


def link_atomically(path: Path, target: Path) -> None:
    draft = _draft(path)
    draft.symlink_to(target)
    draft.replace(path)
