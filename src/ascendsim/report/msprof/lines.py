"""The tables of `msprof op simulator`: a core's time by instruction and by line, the dearest first."""

from collections import defaultdict

from ascendsim.report.msprof.metrics import Table
from ascendsim.report.profiles import Core, Profile, Site
from ascendsim.report.trace import TRACKS


def _sites(core: Core, flags: bool) -> list[Site]:
    return [site for site in core.sites if flags or not site.is_sync]


def instruction_table(profile: Profile, core: Core, flags: bool) -> Table:
    table: Table = [["instr", "addr", "pipe", "call_count", "cycles", "running_time(us)", "detail"]]
    for site in sorted(_sites(core, flags), key=lambda site: -site.cycles):
        detail = site.place + (f", {site.bytes} bytes written" if site.bytes else "")
        time = profile.microseconds(site.busy)
        table.append([site.name, None, TRACKS[site.pipe][0], site.count, round(site.cycles), time, detail])
    return table


def line_table(profile: Profile, core: Core, flags: bool) -> Table:
    """A line's running time is that of its busiest pipe."""
    by_line: defaultdict[str, list[Site]] = defaultdict(list)
    for site in _sites(core, flags):
        if site.file:
            by_line[site.place].append(site)
    table: Table = [["code", "call_count", "cycles", "running_time(us)"]]
    for place, sites in sorted(by_line.items(), key=lambda item: -sum(site.cycles for site in item[1])):
        busy: defaultdict[str, float] = defaultdict(float)
        for site in sites:
            busy[site.pipe] += site.busy
        count, cycles = sum(site.count for site in sites), sum(site.cycles for site in sites)
        table.append([place, count, round(cycles), profile.microseconds(max(busy.values()))])
    return table
