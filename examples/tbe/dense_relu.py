"""relu(a b + bias) in one kernel: the product on the cube cores, and the rest on the vector cores."""

import numpy as np
import tbe.dsl as tbe
from tbe import tvm

from ascendsim import compiler


def dense_relu(m, k, n):
    a, b = tvm.placeholder((m, k), "float16", name="a"), tvm.placeholder((k, n), "float16", name="b")
    bias = tvm.placeholder((n,), "float32", name="bias")
    c = tbe.vrelu(tbe.matmul(a, b, tensor_bias=bias))
    return tbe.build(tbe.auto_schedule(c), {"name": "dense_relu", "tensor_list": [a, b, bias, c]})


if __name__ == "__main__":
    random = np.random.default_rng(0)
    a, b = (random.normal(size=shape).astype(np.float16) for shape in ((300, 200), (200, 530)))
    bias = random.standard_normal(530, np.float32)
    c = compiler.load(dense_relu(300, 200, 530))(a, b, bias)
    np.testing.assert_allclose(c, np.maximum(np.float32(a) @ np.float32(b) + bias, 0), rtol=1e-3, atol=1e-3)
    print("dense_relu: the values are right")
