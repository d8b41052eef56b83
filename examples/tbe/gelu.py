"""GELU with the tanh approximation, written as x / (1 + exp(-2u))."""

import math

import numpy as np
import tbe.dsl as tbe
from tbe import tvm

from ascendsim import compiler

SCALE, CUBIC = math.sqrt(2 / math.pi), 0.044715


def gelu(shape):
    x = tvm.placeholder(shape, "float32", name="x")
    inner = tbe.vmul(x, tbe.vadds(tbe.vmuls(tbe.vmul(x, x), CUBIC), 1))
    y = tbe.vdiv(x, tbe.vadds(tbe.vexp(tbe.vmuls(inner, -2 * SCALE)), 1))
    return tbe.build(tbe.auto_schedule(y), {"name": "gelu", "tensor_list": [x, y]})


if __name__ == "__main__":
    x = np.linspace(-20, 20, 300_001, dtype=np.float32)
    expected = x / 2 * (1 + np.tanh(SCALE * (x + CUBIC * x.astype(np.float64) ** 3)))
    np.testing.assert_allclose(compiler.load(gelu(x.shape))(x), expected, rtol=1e-5, atol=1e-7)
    print("gelu: the values are right")
