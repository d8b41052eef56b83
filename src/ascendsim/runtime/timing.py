"""The modelled time of a launch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Instruction:
    name: str
    file: str
    line: int


@dataclass(frozen=True, slots=True)
class Timing:
    duration_us: float
    busy_us: Mapping[str, float]
    """Each pipe's time on the core where that is longest."""
    bound: str
    """The busiest pipe."""
    dearest: Instruction | None = None
    """The instruction that took most of that pipe's time."""
    partial: bool = False
    """Only some blocks ran."""
    outputs_invalid: bool = False
    """The arithmetic was skipped."""
    polls: bool = False
    """A core waits by reading GM again and again, and how long it waits is not modelled."""

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Timing":
        """Reads what the native library writes."""
        dearest = fields.get("dearest")
        return cls(
            duration_us=float(fields["duration_us"]),
            busy_us={pipe: float(time) for pipe, time in fields["busy_us"].items()},
            bound=fields["bound"],
            dearest=dearest and Instruction(dearest["name"], dearest["file"], dearest["line"]),
            partial=fields["partial"],
            outputs_invalid=fields["outputs_invalid"],
            polls=fields["polls"],
        )

    @property
    def caveats(self) -> list[str]:
        """What a reader of this time or of the kernel's outputs must know."""
        all_caveats = (
            (self.partial, "only some blocks ran, so the time and the outputs are partial"),
            (self.outputs_invalid, "the arithmetic was skipped, so the outputs are invalid"),
            (self.polls, "a core polls GM, and how long it waits is not modelled"),
        )
        return [text for applies, text in all_caveats if applies]
