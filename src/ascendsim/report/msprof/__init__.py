"""The files of `msprof op`."""
