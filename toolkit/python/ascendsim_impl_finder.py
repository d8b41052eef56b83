"""Finds the toolkit's `impl.util` even where a user's own package is called `impl`."""

import sys
from importlib.machinery import ModuleSpec, PathFinder


class Finder:
    @staticmethod
    def find_spec(name: str, _path: object = None, _target: object = None) -> ModuleSpec | None:
        if name not in ("impl.util", "impl.util.platform_adapter"):
            return None
        folder = "/".join([__file__.rpartition("/")[0], *name.split(".")[:-1]])
        return PathFinder.find_spec(name, [folder])


sys.meta_path.append(Finder)
