"""Which cores a kernel starts, as declared or as its code needs."""

import numpy as np
import pytest

from harness import build, compile_error
from projects import COMPILERS

KERNELS = """
__aicore__ inline void report(GM_ADDR out) {
  ((__gm__ int32_t*)out)[g_coreType == AIC ? 0 : 1 + GetSubBlockIdx()] = 1;
}
template <TPosition position> __aicore__ __attribute__((noinline)) void use() {
  TPipe pipe; TBuf<position> buffer; pipe.InitBuffer(buffer, 512);
}
struct Operator {
  __aicore__ inline void Process() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1); }
};
__global__ __aicore__ void scalar(GM_ADDR out) { report(out); }
__global__ __aicore__ void vector(GM_ADDR out) { use<TPosition::VECCALC>(); report(out); }
__global__ __aicore__ void cube(GM_ADDR out) { use<TPosition::A1>(); report(out); }
__global__ __aicore__ void both(GM_ADDR out) {
  if ASCEND_IS_AIC { use<TPosition::A1>(); } else { use<TPosition::VECCALC>(); }
  report(out);
}
__global__ __aicore__ void in_member(GM_ADDR out) { Operator().Process(); report(out); }
__global__ __cube__ void qualified_cube(GM_ADDR out) { report(out); }
__global__ __vector__ void qualified_vector(GM_ADDR out) {
  if ASCEND_IS_AIC { use<TPosition::A1>(); }
  report(out);
}
__mix__(1, 2) __global__ void qualified_mix(GM_ADDR out) { report(out); }
"""

# Whether the cube core and each of its two vector cores ran.
CORES = {
    "scalar": [0, 1, 0],
    "vector": [0, 1, 0],
    "cube": [1, 0, 0],
    "both": [1, 1, 1],
    "in_member": [1, 1, 0],
    "qualified_cube": [1, 0, 0],
    "qualified_vector": [0, 1, 0],
    "qualified_mix": [1, 1, 1],
}


def cores_of(kernels):
    results = {name: np.zeros(3, np.int32) for name in CORES}
    for name, out in results.items():
        kernels[name].run(1, [out])
    return {name: out.tolist() for name, out in results.items()}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", COMPILERS)
def test_core_types(monkeypatch, compiler, level):
    monkeypatch.setenv("ASCENDSIM_CXX", compiler)
    assert cores_of(build(KERNELS, level)) == CORES


def test_a_core_type_that_must_be_a_constant_gets_device_passes():
    assert cores_of(build(KERNELS + "constexpr bool kOnCube = g_coreType == AIC;")) == CORES


def test_two_declarations_that_disagree_are_refused():
    source = "__global__ __cube__ void k() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); }"
    assert "more than one core type: vector and cube" in compile_error(source)
