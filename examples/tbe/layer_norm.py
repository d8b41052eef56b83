"""Layer normalisation in float16, computed in float32. The means are a second output of the same kernel."""

import numpy as np
import tbe.dsl as tbe
from tbe import tvm

from ascendsim import compiler


def layer_norm(shape, epsilon=1e-5):
    def mean_of(tensor):
        return tbe.vmuls(tbe.reduce_sum(tensor, axis=-1, keepdims=True), 1 / shape[-1])

    def spread(tensor):
        return tbe.broadcast(tbe.cast_to(tensor, "float32"), shape)

    x = tvm.placeholder(shape, "float16", name="x")
    gamma, beta = (tvm.placeholder(shape[-1:], "float16", name=name) for name in ("gamma", "beta"))
    wide = tbe.cast_to(x, "float32")
    mean = mean_of(wide)
    centred = tbe.vsub(wide, spread(mean))
    deviation = tbe.vsqrt(tbe.vadds(mean_of(tbe.vmul(centred, centred)), epsilon))
    y = tbe.cast_to(tbe.vmla(tbe.vdiv(centred, spread(deviation)), spread(gamma), spread(beta)), "float16")
    config = {"name": "layer_norm", "tensor_list": [x, gamma, beta, y, mean]}
    return tbe.build(tbe.auto_schedule([y, mean]), config)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    x, gamma, beta = (random.normal(size=shape).astype(np.float16) for shape in ((4, 99, 770), 770, 770))
    y, mean = compiler.load(layer_norm(x.shape))(x, gamma, beta)
    x = x.astype(np.float64)
    expected = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * gamma + beta
    np.testing.assert_allclose(y, expected, rtol=1e-3, atol=1e-3)
    np.testing.assert_allclose(mean, x.mean(-1, keepdims=True), atol=1e-6)
    print("layer_norm: the values are right")
