"""The report of `mssanitizer`, under the vendor's headings, which users' scripts look for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ascendsim.report.records import Run
from ascendsim.report.summary import printable
from ascendsim.runtime.findings import Finding

# The kinds of finding that each tool reports.
TOOLS = {
    "memcheck": ("out-of-bounds", "misaligned", "capacity", "truncated-copy", "parameter", "host"),
    "racecheck": ("race", "cache-line"),
    "initcheck": ("uninitialized",),
    "synccheck": ("sync", "deadlock"),
}

# The first row whose pattern is in `kind: message` gives the heading.
_HEADINGS = (
    (r"^out-of-bounds: .* reads ", "illegal read"),
    (r"^out-of-bounds: .* writes ", "illegal write"),
    (r"^misaligned", "misaligned access"),
    (r"^race: .* reads ", "Potential RAW hazard"),
    (r"^race: .* reading it", "Potential WAR hazard"),
    (r"^race", "Potential WAW hazard"),
    (r"^cache-line", "missing DCCI"),
    (r"^uninitialized", "uninitialized read"),
    (r"^deadlock", "kernel locked up"),
    (r"^sync: SetFlag .* again", "redundant set_flag"),
    (r"^sync: SetFlag .* no WaitFlag", "unpaired set_flag"),
    (r"^host: \w+Free", "illegal free"),
    (r"^host: .* leak", "LeakCheck"),
    (r"^host: no kernel uses", "Unused memory"),
)


def sanitizer_log(run: Run, left_out: Sequence[Finding]) -> str:
    """`left_out` are the findings of tools that were not chosen."""
    lines = [f"====== {line}".rstrip() for finding in run.findings for line in _finding_lines(finding)]
    errors = {finding.kernel for finding in run.findings if finding.severity == "error"}
    for kernel in dict.fromkeys(launch.kernel for launch in run.launches):
        verdict = "See the errors above." if kernel in errors else "No error detected."
        lines.append(f"[mssanitizer] Sanitizer finished on kernel {kernel}. {verdict}")
    if not run.launches:
        lines.append("[mssanitizer] No kernel was checked.")
    others = Counter(tool for finding in left_out for tool, kinds in TOOLS.items() if finding.kind in kinds)
    lines += [f"[mssanitizer] --tool={tool} would report {count} more." for tool, count in others.items()]
    return "\n".join(map(printable, lines))


def _finding_lines(finding: Finding) -> Iterator[str]:
    text = f"{finding.kind}: {finding.message}"
    heading = next((heading for pattern, heading in _HEADINGS if re.search(pattern, text)), finding.kind)
    yield f"{finding.severity.upper()}: {heading}: {finding.message}"
    for location in finding.locations:
        yield f"   at {location}" + (f" ({location.note})" if location.note else "")
    yield from (f"   {line}" for line in finding.advice.splitlines())
    if finding.kernel:
        yield f"   in kernel {finding.kernel}" + (f", {finding.cores}" if finding.cores else "")
    yield ""
