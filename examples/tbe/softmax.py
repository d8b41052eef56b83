"""Softmax along the last axis, built once for every shape."""

import numpy as np
import tbe.dsl as tbe
from tbe import tvm

from ascendsim import compiler


def softmax(shape, kernel_name="softmax"):
    x = tvm.placeholder(shape, "float32", name="x")
    largest = tbe.reduce_max(x, axis=-1, keepdims=True)
    powers = tbe.vexp(tbe.vsub(x, tbe.broadcast(largest, x.shape)))
    total = tbe.reduce_sum(powers, axis=-1, keepdims=True)
    y = tbe.vdiv(powers, tbe.broadcast(total, x.shape))
    return tbe.build(tbe.auto_schedule(y), {"name": kernel_name, "tensor_list": [x, y]})


if __name__ == "__main__":
    kernel = compiler.load(softmax([tvm.var("rows"), tvm.var("columns")]))
    for shape in ((1000, 77), (3, 50_001)):
        x = np.random.default_rng(0).standard_normal(shape, np.float32)
        np.testing.assert_allclose(kernel(x), np.exp(x) / np.exp(x).sum(-1, keepdims=True), rtol=1e-5)
    print("softmax: the values are right")
