"""Reads the kernels of `kernels/`. Each is faulty, or with `fixed` set, its own correct twin.

The comment above one gives the finding and some of its words. Those at the ends of its lines number the
finding's locations.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ascendsim.runtime.kernels import LaunchError
from ascendsim.runtime.memory import DeviceBuffer
from harness import build

KERNELS = Path(__file__).with_name("kernels")
WORDS = 16384
_KERNEL = re.compile(r"// (\w+)\[([\w-]+)\](?: on (\d+) blocks)?: (.*)\nTWINS\((\w+)\) \{\n(?s:.*?)\n\}\n")


def source_of(family):
    paths = [KERNELS / f"{name}.asc" for name in ("common", family)]
    return "".join(f'#line 1 "{path}"\n{path.read_text(encoding="utf-8")}' for path in paths)


@dataclass(frozen=True)
class Twins:
    family: str
    name: str
    severity: str
    kind: str
    blocks: int
    words: str
    lines: tuple

    def __str__(self):
        return self.name

    def run(self, *, fixed, auto_sync=None):
        """The findings, and the memory that the kernel leaves."""
        auto_sync = self.family != "manual_sync" if auto_sync is None else auto_sync
        kernel = build(source_of(self.family), f"--cce-auto-sync={'on' if auto_sync else 'off'}")[self.name]
        data, zeros = np.arange(WORDS, dtype=np.int32), np.zeros(WORDS, np.int32)
        with DeviceBuffer(4 * WORDS) as fresh:
            try:
                findings = kernel.run(self.blocks, [data, zeros, fresh, int(fixed)]).findings
            except LaunchError as error:
                findings = error.findings
            return findings, np.stack([data, zeros, fresh.read(np.int32)])


def twins_of(family):
    text = (KERNELS / f"{family}.asc").read_text(encoding="utf-8")
    found = []
    for match in _KERNEL.finditer(text):
        severity, kind, blocks, words, name = match.groups()
        first = text.count("\n", 0, match.start()) + 1
        marks = [
            (mark, number)
            for number, line in enumerate(match[0].splitlines(), first)
            for marked in re.findall(r"  // ([\d ]+)$", line)
            for mark in marked.split()
        ]
        lines = tuple(number for _, number in sorted(marks))
        found.append(Twins(family, name, severity, kind, int(blocks or 1), words, lines))
    assert len(found) == text.count("TWINS(")
    return found


ALL = [
    twins for path in sorted(KERNELS.glob("*.asc")) if path.stem != "common" for twins in twins_of(path.stem)
]
