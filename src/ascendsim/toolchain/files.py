"""The per-user folder, and writes that no reader sees half done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def home() -> Path:
    """Where the toolkit trees and the build cache live."""
    if folder := os.environ.get("ASCENDSIM_HOME"):
        return Path(folder).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("ascendsim")


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """A new name beside `path`. What is made under it takes the place of `path`, or else is removed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | memoryview, *, executable: bool = False) -> None:
    with _draft(path) as draft:
        draft.touch(0o777 if executable else 0o666)
        draft.write_bytes(content)


def link_atomically(path: Path, target: Path) -> None:
    with _draft(path) as draft:
        draft.symlink_to(target)
