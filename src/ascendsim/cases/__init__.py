"""The JSON case of `msprof op --config`."""
