"""Reads the detailed profile of one launch. Times in it are cycles from the start of the launch."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from ascendsim.chips import Chip, find_chip
from ascendsim.report.records import READ_ERRORS, Launch, RecordError, reason_of
from ascendsim.runtime.timing import Timing

Pipe = Literal["S", "MTE2", "MTE1", "M", "FIX", "V", "MTE3"]
PIPES: tuple[Pipe, ...] = ("S", "MTE2", "MTE1", "M", "FIX", "V", "MTE3")


class _Model(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Site(_Model):
    """One kind of instruction on one line."""

    name: str
    file: str
    line: int
    pipe: Pipe | Literal["ALL"]
    is_sync: bool
    count: int
    bytes: int
    cycles: float
    """From each one's start to its result, summed."""
    busy: float
    """The part of its pipe's time that it adds. For a wait, the time that the pipe stood still."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


class Span(NamedTuple):
    start: float
    end: float
    site: int
    """An index into the core's sites, or -1 for the scalar unit's own work."""
    instructions: int
    busy: float
    link: int
    """The same for the two sides of a flag."""


class Activity(_Model):
    start: float
    end: float
    counters: dict[str, float]
    instructions: dict[Pipe, float]
    busy: dict[Pipe, float]
    waiting: dict[Pipe, float]

    @property
    def cycles(self) -> float:
        return self.end - self.start

    def __getitem__(self, counter: str) -> float:
        return self.counters.get(counter, 0.0)


class Core(Activity):
    is_cube: bool
    group: int
    sub_block: int
    used_bytes: dict[str, int]
    sites: list[Site]
    work: dict[Pipe, list[Span]]
    sync: list[Span]

    @property
    def name(self) -> str:
        return f"core{self.group}.{'cubecore' if self.is_cube else 'veccore'}{self.sub_block}"

    def working_cycles(self, *pipes: Pipe) -> float:
        """For how long at least one of the pipes works, by the timeline."""
        total = reached = 0.0
        for span in sorted(span for pipe in pipes for span in self.work.get(pipe, [])):
            total += max(span.end - max(span.start, reached), 0)
            reached = max(reached, span.end)
        return total

    def site_of(self, span: Span) -> Site | None:
        return None if span.site < 0 else self.sites[span.site]


class Block(Activity):
    core: int
    block: int


def _launch(fields: Any) -> Launch:
    try:
        return Launch.from_json(fields)
    except READ_ERRORS as error:
        raise ValueError(reason_of(error)) from error


class Profile(_Model):
    format: Literal[1]
    launch: Annotated[Launch, BeforeValidator(_launch)]
    pid: int
    start_us: float
    """On the clock of the process's device."""
    ranges: list[str]
    """The mstx ranges that it was launched in."""
    resolution: float
    """If it is not 0, instructions were merged into spans of up to this many cycles."""
    has_sync: bool
    all_cores: list[Core] = Field(alias="cores")
    blocks: list[Block]

    @model_validator(mode="after")
    def _is_whole(self) -> "Profile":
        find_chip(self.launch.chip)
        spans = (
            (core, span)
            for core in self.all_cores
            for track in (core.sync, *core.work.values())
            for span in track
        )
        if self.launch.timing is None or any(span.site >= len(core.sites) for core, span in spans):
            raise ValueError("it lacks its timing, or the site of an instruction")
        if not all(0 <= block.core < len(self.all_cores) for block in self.blocks):
            raise ValueError("it lacks the core of a block")
        return self

    @property
    def chip(self) -> Chip:
        return find_chip(self.launch.chip)

    @property
    def timing(self) -> Timing:
        assert self.launch.timing is not None
        return self.launch.timing

    @property
    def cores(self) -> list[Core]:
        """Those that ran a block."""
        return [core for core in self.all_cores if core.cycles > 0]

    @property
    def caveats(self) -> Iterator[str]:
        yield from self.timing.caveats
        if self.resolution:
            span = self.microseconds(self.resolution)
            yield (
                f"the timeline is thinned to spans of up to {span:.3g} us, "
                "without flags; the totals are exact"
            )
        elif not self.has_sync:
            yield "the timeline is thinned: it has no flags; the totals are exact"

    def microseconds(self, cycles: float) -> float:
        return cycles / self.chip.clock_mhz

    def total(self, counter: str) -> float:
        return sum(core[counter] for core in self.cores)


def read_profile(path: Path) -> Profile:
    try:
        return Profile.model_validate(json.loads(path.read_bytes().decode("utf-8-sig", errors="replace")))
    except READ_ERRORS as error:
        reason = reason_of(error)
    raise RecordError(f"{path}: cannot read this profile: {reason}")
