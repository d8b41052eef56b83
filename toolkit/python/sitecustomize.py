"""Runs when Python starts with the toolkit active. It then runs the `sitecustomize` that it hides, if any."""

import sys
from importlib.machinery import PathFinder

import ascendsim_impl_finder  # noqa: F401

_later = sys.path[[entry + "/sitecustomize.py" for entry in sys.path].index(__file__) + 1 :]
_hidden = PathFinder.find_spec(
    __name__, [entry for entry in _later if not entry.endswith("/python/site-packages")]
)
if _hidden is not None and _hidden.loader is not None:
    __file__ = _hidden.origin or __file__
    _hidden.loader.exec_module(sys.modules[__name__])
