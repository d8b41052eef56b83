"""The vendor's name for `ascendsim.runtime.mstx`."""

from ascendsim.runtime.mstx import get_tool_id, mark, range_end, range_start

__all__ = ["get_tool_id", "mark", "range_end", "range_start"]
