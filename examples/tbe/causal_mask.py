"""Broadcasts and a choice: each score whose key comes after its query becomes -10000."""

import numpy as np
import tbe.dsl as tbe
from tbe import tvm

from ascendsim import compiler


def causal_mask(shape):
    scores = tvm.placeholder(shape, "float16", name="scores")
    queries = tvm.placeholder((shape[-2], 1), "float32", name="queries")
    keys = tvm.placeholder(shape[-1:], "float32", name="keys")
    is_seen = tbe.vcmp(tbe.broadcast(keys, shape), tbe.broadcast(queries, shape), "le")
    masked = tbe.vsel(is_seen, scores, -10000)
    config = {"name": "causal_mask", "tensor_list": [scores, queries, keys, masked]}
    return tbe.build(tbe.auto_schedule(masked), config)


if __name__ == "__main__":
    scores = np.random.default_rng(0).normal(size=(6, 75, 203)).astype(np.float16)
    keys = np.arange(203, dtype=np.float32)
    queries = keys[-75:, None]
    masked = compiler.load(causal_mask(scores.shape))(scores, queries, keys)
    np.testing.assert_array_equal(masked, np.where(keys <= queries, scores, -10000))
    print("causal_mask: the values are right")
