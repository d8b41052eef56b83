"""Timelines in Chrome's trace format, which Perfetto opens. Times are microseconds."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ascendsim.report.profiles import Core, Profile, Site, Span
from ascendsim.report.records import Range

Event = dict[str, Any]

# The vendor's name for each pipe, its number in a core's own file, and a colour.
TRACKS = {
    "S": ("SCALAR", 10, "startup"),
    "V": ("VECTOR", 30, "rail_idle"),
    "M": ("CUBE", 40, "rail_response"),
    "MTE1": ("MTE1", 50, "thread_state_iowait"),
    "MTE2": ("MTE2", 60, "yellow"),
    "MTE3": ("MTE3", 70, "rail_animation"),
    "FIX": ("FIXP", 80, "thread_state_unknown"),
    "ALL": ("ALL", 100, "grey"),
}


def _document(events: Iterable[Event], version: int, notes: Iterable[str]) -> dict[str, Any]:
    return {
        "displayTimeUnit": "ns",
        "profilingType": "op",
        "schemaVersion": version,
        "otherData": {"notes": ["all times are modelled by ascendsim", *notes]},
        "traceEvents": list(events),
    }


def launch_trace(profile: Profile, cores: Sequence[Core], *, flags: bool = True) -> dict[str, Any]:
    """A process for each core, and a thread for each pipe."""
    events = [
        {
            "name": name,
            "ph": "X",
            "pid": "mstx",
            "tid": f"range {depth}",
            "ts": 0,
            "dur": profile.timing.duration_us,
        }
        for depth, name in enumerate(profile.ranges)
    ]
    for core in cores:
        for pipe, event in _events(profile, core, flags):
            events.append(event | {"pid": core.name, "tid": TRACKS[pipe][0]})
    return _document(events, 2, profile.caveats)


def core_trace(profile: Profile, core: Core, *, flags: bool = True) -> dict[str, Any]:
    """A process for each pipe."""
    placed = list(_events(profile, core, flags))
    names = [
        {"name": "process_name", "ph": "M", "pid": number, "tid": 0, "args": {"name": name}}
        for pipe, (name, number, _colour) in TRACKS.items()
        if any(pipe == used for used, _event in placed)
    ]
    events = (event | {"pid": TRACKS[pipe][1], "tid": 0} for pipe, event in placed)
    return _document([*names, *events], 1, profile.caveats)


def run_trace(launches: Iterable[tuple[int, Range]], ranges: Iterable[Range]) -> dict[str, Any]:
    """The mstx ranges above the profiled launches, each of those with its device."""
    events = [_range_event(launch, f"device {device}") for device, launch in launches]
    # Ranges may overlap without nesting, so each goes on the first row of its thread that is free.
    rows: dict[tuple[int, int], list[float]] = {}
    for each in sorted(ranges, key=lambda each: (each.start_us, -each.end_us)):
        ends = rows.setdefault((each.pid, each.thread), [])
        row = next((row for row, end in enumerate(ends) if end <= each.start_us), len(ends))
        ends[row : row + 1] = [each.end_us]
        events.append(_range_event(each, f"mstx, thread {each.thread}, row {row}"))
    return _document(events, 2, ["the clock runs only while a kernel does"])


def _range_event(each: Range, row: str) -> Event:
    times = _times(round(each.start_us * 1e3), round(each.end_us * 1e3))
    return {"name": each.name, "ph": "X", "pid": f"process {each.pid}", "tid": row, **times}


def _times(start_ns: int, end_ns: int) -> Event:
    return {"ts": start_ns / 1e3, "dur": (end_ns - start_ns) / 1e3}


def _events(profile: Profile, core: Core, flags: bool) -> Iterator[tuple[str, Event]]:
    """A viewer needs spans that nest, so one that starts before the last has ended is drawn from there on."""
    scale = profile.microseconds(1e3)
    sync = core.sync if flags else []
    work = {str(pipe): spans for pipe, spans in core.work.items()}
    senders: dict[int, Span] = {}
    for span in sync:
        senders.setdefault(span.link, span)
    for pipe in TRACKS:
        spans = [span for span in sync if core.sites[span.site].pipe == pipe]
        reached = 0
        for span in sorted([*spans, *work.get(pipe, [])]):
            site, start, end = core.site_of(span), round(span.start * scale), round(span.end * scale)
            sends = span.link != 0 and senders[span.link] is span
            if not sends:
                start, reached = max(start, reached), max(end, reached)
                end = reached
            if site is not None and span.link:
                sender = core.sites[senders[span.link].site]
                yield from _flag_events(site, start, end, sends)
                if not sends:
                    flow = {"name": "flow", "cat": f"{TRACKS[sender.pipe][0]}To{TRACKS[pipe][0]}"}
                    flow["id"] = f"{core.name}-{span.link}"
                    yield sender.pipe, flow | {"ph": "s", "ts": round(senders[span.link].start * scale) / 1e3}
                    yield pipe, flow | {"ph": "t", "ts": start / 1e3}
            else:
                yield pipe, _work_event(site, span, pipe) | _times(start, end)


def _flag_events(site: Site, start: int, end: int, sends: bool) -> Iterator[tuple[str, Event]]:
    name = "SET_FLAG" if sends else "WAIT_FLAG"
    yield (
        site.pipe,
        {"name": name, "ph": "B", "ts": start / 1e3, "args": {"code": site.place, "detail": site.name}},
    )
    yield site.pipe, {"name": name, "ph": "E", "ts": end / 1e3}


def _work_event(site: Site | None, span: Span, pipe: str) -> Event:
    merged = span.instructions > 1
    detail = (
        f"{span.instructions} merged, named after the longest"
        if merged
        else f"{span.end - span.start:.0f} cycles"
    )
    arguments: Event = {"pc_addr": "NA", "code": site.place if site else "", "detail": detail}
    return {"name": site.name if site else "scalar", "ph": "X", "cname": TRACKS[pipe][2], "args": arguments}
