"""Builds and runs the mutants of the examples. `python -m sanitizer.mutants FOLDER` prints what each one did.

A mutant lacks one synchronisation call. All of an example's are one kernel, which skips the call whose number
is in a word of GM.
"""

import hashlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import ascendsim
from ascendsim.runtime.kernels import KernelFile, LaunchError
from ascendsim.runtime.mskl import tiling_func
from ascendsim.toolchain.project.build import build

EXAMPLES = Path(__file__).parents[2] / "examples"
SOURCES = {
    "add": "add.asc",
    "softmax": "softmax.asc",
    "matmul": "matmul.asc",
    "add_custom": "add_custom/op_kernel/add_custom.cpp",
    "matmul_leakyrelu_custom": "matmul_leakyrelu_custom/op_kernel/matmul_leakyrelu_custom.cpp",
}
_STATEMENT = r"(?:\w+\.(?:EnQue|FreeTensor)|(?:SetFlag|WaitFlag|PipeBarrier)<[\w:]+>)\([^;]*\)(?=;)"
_CALL = re.compile(rf"(?P<queue>\w+)\.(?:template )?DeQue<(?P<type>\w+)>\(\)|{_STATEMENT}")
_ENQUE = re.compile(r"(\w+)\.EnQue\((\w+)\)")

# A DeQue that is left out gives the tensor that was queued last, with no wait.
_HELPERS = """#include "kernel_operator.h"
__aicore__ inline int& Mutant() { static int number; return number; }
struct Queued { const void* queue; AscendC::LocalTensor<uint8_t> tensor; };
template <class Queue> __aicore__ AscendC::LocalTensor<uint8_t>& Latest(Queue& queue) {
  static Queued all[72][16];
  Queued* entry = all[(g_coreType == AscendC::AIC ? 48 : 0) + AscendC::GetBlockIdx()];
  while (entry->queue != nullptr && entry->queue != &queue) ++entry;
  entry->queue = &queue;
  return entry->tensor;
}
#line 1
"""


def calls_of(name):
    return [match[0] for match in _CALL.finditer((EXAMPLES / SOURCES[name]).read_text(encoding="utf-8"))]


def _mutated(text):
    numbers = iter(range(1, 100))

    def mutate(call):
        skips = f"Mutant() == {next(numbers)}"
        if call["queue"]:
            return (
                f"({skips} ? Latest({call['queue']}).template ReinterpretCast<{call['type']}>() : {call[0]})"
            )
        queued = _ENQUE.fullmatch(call[0])
        remember = (
            f"Latest({queued[1]}) = {queued[2]}.template ReinterpretCast<uint8_t>(), " if queued else ""
        )
        return f"({remember}{skips} ? void() : void({call[0]}))"

    # The first word of the first argument becomes the mutant's number.
    start = (
        r"\g<0> { AscendC::GlobalTensor<int> word; word.SetGlobalBuffer((__gm__ int*)\1); "
        "Mutant() = word.GetValue(0); }"
    )
    return _HELPERS + re.sub(r"__global__[^(]*\(GM_ADDR (\w+)[^{]*\{", start, _CALL.sub(mutate, text))


def build_all(folder):
    ascendsim.activate()
    shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True)
    for name, source in SOURCES.items():
        path = folder / source
        path.write_text(_mutated(path.read_text(encoding="utf-8")), encoding="utf-8")
        if path.suffix == ".cpp":
            build(folder / name, folder / f"{name}.out")
            continue
        for sync in ("on", "off"):
            subprocess.run(
                ["bisheng", f"--cce-auto-sync={sync}", "-c", path, "-o", folder / f"{name}.{sync}.o"],
                check=True,
            )


def _operator(folder, name, op_type, inputs, output, **options):
    project = build(folder / name, folder / f"{name}.out")
    tiling = tiling_func(op_type, inputs, [output], project.tiling_library, **options)
    file = next(
        file
        for file in project.operators[0].kernel_files
        if "float16" in file.with_suffix(".json").read_text()
    )
    kernels = KernelFile(file)
    return (
        kernels[kernels.names[0]],
        tiling.blockdim,
        inputs,
        output,
        [np.zeros(17 << 20, np.uint8), tiling.tiling_data],
    )


def _launches(folder):
    """Each goes round its buffers several times, and has tails."""
    random = np.random.default_rng(0)

    def values(dtype, *shape):
        return random.normal(size=shape).astype(dtype)

    def half(*shape):
        return values(np.float16, *shape)

    for sync in ("on", "off"):
        for name, blocks, inputs, output, rest in (
            ("add", 2, [half(4000), half(4000)], half(4000), [4000, 256]),
            ("softmax", 2, [values(np.float32, 12, 203)], values(np.float32, 12, 203), [12, 203]),
            ("matmul", 1, [half(140, 300), half(300, 280)], values(np.float32, 140, 280), [140, 300, 280]),
        ):
            yield (
                f"{name}, auto-sync {sync}",
                (KernelFile(folder / f"{name}.{sync}.o")[name], blocks, inputs, output, rest),
            )
    size = 3_000_001
    yield "add_custom", _operator(folder, "add_custom", "AddCustom", [half(size), half(size)], half(size))
    inputs, output = (
        [half(2100, 20), half(20, 1500), values(np.float32, 1500)],
        values(np.float32, 2100, 1500),
    )
    name = "matmul_leakyrelu_custom"
    yield name, _operator(folder, name, "MatmulLeakyreluCustom", inputs, output, attr={"slope": 0.5})


def _outcome(number, kernel, blocks, inputs, output, rest):
    inputs[0].reshape(-1)[: 4 // inputs[0].itemsize].view(np.int32)[0] = number
    output[...] = 0
    try:
        findings = kernel.run(blocks, [*inputs, output, *rest]).findings
    except LaunchError as error:
        findings = error.findings
    return {
        "kinds": sorted({finding.kind for finding in findings}),
        "values": hashlib.sha256(output).hexdigest(),
    }


if __name__ == "__main__":
    ascendsim.activate()
    outcomes = {
        label: [_outcome(number, *launch) for number in range(len(calls_of(label.split(",")[0])) + 1)]
        for label, launch in _launches(Path(sys.argv[1]))
    }
    print(json.dumps(outcomes))
