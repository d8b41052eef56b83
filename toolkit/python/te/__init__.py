"""The vendor's name for a part of `ascendsim.compiler`."""

from ascendsim.compiler.vendor import install

install(__name__)
