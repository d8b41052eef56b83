"""The compiler of the TBE DSL and TIK. Users import it as `tbe`, and run its kernels with `load`."""

from ascendsim.compiler.built import BuiltKernel, LaunchTiling, load

__all__ = ["BuiltKernel", "LaunchTiling", "load"]
