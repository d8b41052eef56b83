"""Launches the kernel of a JSON case, and saves its outputs."""

import math
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ascendsim.cases.config import SYSTEM_WORKSPACE_BYTES, Config, ConfigError
from ascendsim.cases.fields import (
    NULL,
    Ffts,
    Input,
    NullInput,
    Parameter,
    Tensor,
    Tiling,
    Workspace,
    dtype_of,
)
from ascendsim.runtime.entries import entry_for_key
from ascendsim.runtime.kernels import DeclaredOutput, Kernel, KernelFile
from ascendsim.runtime.library import AclError, check, library
from ascendsim.runtime.memory import DeviceBuffer
from ascendsim.toolchain.files import write_atomically

_ORDER = ("fftsAddr", "input", "output", "workspace", "tiling")
_MAGIC = {
    "vector": "RT_DEV_BINARY_MAGIC_ELF_AIVEC",
    "cube": "RT_DEV_BINARY_MAGIC_ELF_AICUBE",
    "mixed": "RT_DEV_BINARY_MAGIC_ELF",
}


def launch_case(config: Config) -> Iterator[str]:
    """Yields lines for the user as it goes."""
    settings = config.settings
    check(library().aclrtSetDevice(settings.device_id))
    kernel = _kernel(config)
    if settings.magic != (magic := _MAGIC[kernel.core_type]):
        rule = f"{kernel.name} is a {kernel.core_type} kernel, whose magic is {magic}"
        if settings.magic != _MAGIC["mixed"]:
            _refuse(config, "magic", rule)
        yield f"[WARN] {config.path}: magic: {rule}"
    parameters = _in_order(config.parameters, kernel.parameter_count)
    counts = (
        f"{kernel.name} takes {kernel.parameter_count} parameters, and the config gives {len(parameters)}"
    )
    passed = parameters[: kernel.parameter_count]
    if len(passed) < kernel.parameter_count or any(
        isinstance(each, Tensor) for each in parameters[len(passed) :]
    ):
        _refuse(config, "test_cases[0].param_desc", counts)
    if len(passed) < len(parameters):
        yield f"[WARN] {config.path}: {counts}; the last are left out"
    for variant in range(config.variants):
        folder = Path(
            settings.output_data_path, config.case_name, str(variant) if config.variants > 1 else ""
        )
        for path in _launch(config, kernel, passed, variant, folder):
            yield f"[INFO] Output saved in {path.absolute()}"


def _refuse(config: Config, where: str, rule: str) -> NoReturn:
    raise ConfigError([f"{config.path}: {where}: {rule}"])


def _kernel(config: Config) -> Kernel:
    """An operator's entries go by `<Op>_<hash>_<key>`. Its function's name serves too."""
    settings = config.settings
    try:
        file = KernelFile(settings.kernel_path)
    except AclError as error:
        _refuse(config, "kernel_path", str(error))
    name = re.sub(r"_mix_ai[cv]$", "", settings.kernel_name)
    if settings.tiling_key is not None:
        try:
            return file[entry_for_key(Path(settings.kernel_path), file.names, settings.tiling_key)[0]]
        except ValueError as error:
            _refuse(config, "tiling_key", str(error))
    entry = re.compile(re.escape(name.replace("_", "")) + r"_[0-9a-f]{8,}(_\d+)?", re.IGNORECASE)
    matches = [name] if name in file.names else [each for each in file.names if entry.fullmatch(each)]
    matches = [each for each in matches if re.search(r"_[0-9a-f]{8,}$", each)] or matches  # one for any key
    if len(matches) != 1:
        hint = ", or a tiling_key" if matches else ""
        _refuse(config, "kernel_name", f"give one of the kernels in the file{hint}: {', '.join(file.names)}")
    return file[matches[0]]


def _in_order(parameters: list[Parameter], taken: int) -> list[Parameter]:
    """The vendor's compiler adds the ffts address to a kernel. Here only one that declares it gets it."""
    others = {each.param_type: each for each in parameters if not isinstance(each, (Tensor, NullInput))}
    chosen = [*(each for each in parameters if isinstance(each, (Tensor, NullInput))), *others.values()]
    chosen.sort(key=lambda each: _ORDER.index(each.param_type))
    return chosen[1:] if "fftsAddr" in others and taken < len(chosen) else chosen


def random_values(tensor: Input, variant: int) -> NDArray[Any]:
    """Uniform in its range, ends included, and the same in every run for one name."""
    generator = np.random.default_rng([zlib.crc32(tensor.name.encode()), variant])
    dtype, shape, (least, most) = (
        dtype_of(tensor.type[variant]),
        tensor.shape[variant],
        tensor.value_range[variant],
    )
    if dtype.kind in "iub":
        return np.asarray(generator.integers(math.ceil(least), math.floor(most), shape, dtype, endpoint=True))
    shares = generator.random(shape)
    return (least * (1 - shares) + most * shares).clip(least, most).astype(dtype)


def _buffer(parameter: Parameter, variant: int) -> DeviceBuffer | None:
    if isinstance(parameter, Input):
        file = parameter.file(variant)
        if file == NULL:
            return None
        return DeviceBuffer.from_array(
            random_values(parameter, variant) if file is None else np.memmap(file, mode="r")
        )
    if isinstance(parameter, Tensor):
        return DeviceBuffer(parameter.size(variant))
    if isinstance(parameter, Workspace):
        return DeviceBuffer(parameter.user_workspace_size + SYSTEM_WORKSPACE_BYTES)
    if isinstance(parameter, Tiling):
        return DeviceBuffer.from_array(np.memmap(parameter.tiling_data_path, mode="r"))
    return DeviceBuffer(parameter.data_size) if isinstance(parameter, Ffts) else None


def _launch(
    config: Config, kernel: Kernel, parameters: list[Parameter], variant: int, folder: Path
) -> Iterator[Path]:
    with ExitStack() as stack:
        buffers = [
            buffer and stack.enter_context(buffer)
            for buffer in (_buffer(each, variant) for each in parameters)
        ]
        outputs = {
            each.name: buffer
            for each, buffer in zip(parameters, buffers, strict=True)
            if each.param_type == "output" and isinstance(each, Tensor) and buffer
        }
        declared = [
            DeclaredOutput(name.encode(), buffer.address, buffer.size) for name, buffer in outputs.items()
        ]
        try:
            kernel.run(config.settings.blockdim, buffers, outputs=declared)
        except TypeError as error:
            _refuse(config, "test_cases[0].param_desc", f"a case passes only pointers, and {error}")
        for name, buffer in outputs.items():
            write_atomically(folder / f"{name}.bin", buffer.read().data)
            yield folder / f"{name}.bin"
