"""Turns the toolkit on for this process."""

import os
import sys
from importlib import import_module
from pathlib import Path

from ascendsim.toolchain import environment
from ascendsim.toolchain.tree import toolkit_tree


def activate() -> Path:
    tree = toolkit_tree()
    environment.apply(tree, os.environ)
    if (modules := str(tree / "python/site-packages")) not in sys.path:
        sys.path.insert(0, modules)
    import_module("ascendsim_impl_finder")
    return tree
