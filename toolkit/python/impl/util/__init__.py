"""What operators with dynamic shapes import. `impl` has no `__init__.py`, so users' own folders join it."""
