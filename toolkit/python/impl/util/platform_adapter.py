"""The vendor's name for a part of `ascendsim.compiler`."""

from ascendsim.compiler.vendor import adapter

globals().update(adapter())
