"""Random graphs, each node with what NumPy makes of it.

Only correctly rounded operations are used, and sums only of whole numbers, so results must match to the bit.
"""

import math
import random
from dataclasses import dataclass

import ml_dtypes
import numpy as np

from compiler.kernels import dsl, tvm

FLOATS = ("float16", "float32")
NUMBERS = (*FLOATS, "int32")
DTYPES = (*NUMBERS, *FLOATS, "bfloat16", "int8", "uint8", "bool")
EXTENTS = (1, 1, 2, 3, 5, 7, 8, 16, 17, 31, 33, 64, 65, 100, 129, 255, 300, 1000, 2049, 5003, 20011, 70001)
COMPARISONS = {"lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal}
COMPARISONS |= {"eq": np.equal, "ne": np.not_equal}


def numpy_type(dtype):
    return np.dtype(ml_dtypes.bfloat16 if dtype == "bfloat16" else dtype)


@dataclass(eq=False)
class Node:
    tensor: object
    value: np.ndarray

    @property
    def dtype(self):
        return self.tensor.dtype

    @property
    def shape(self):
        return self.value.shape

    @property
    def largest(self):
        return float(np.abs(self.value.astype(np.float64)).max())


class Graph:
    def __init__(self, seed, is_dynamic=False):
        self.variables = {extent: tvm.var(f"n{extent}") for extent in EXTENTS if extent > 1 and is_dynamic}
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.inputs, self.nodes = [], []
        shape = [400_001]
        while math.prod(shape) > 400_000:
            shape = self.random.choices(EXTENTS, k=self.random.choice((1, 2, 2, 3, 3, 4, 5)))
        self.shape = tuple(shape)
        self.nodes.append(self.placeholder(self.shape, self.random.choice(DTYPES)))
        steps = (self.binary, self.binary, self.unary, self.with_scalar, self.convert, self.choose)
        steps += (self.reduce, self.normalise, self.reduce, self.normalise)
        steps += () if is_dynamic else (self.cut_and_join,)
        for _ in range(self.random.randint(1, 8)):
            self.nodes.append(self.random.choice(steps)(self.random.choice(self.nodes[-2:])))
        others = self.random.sample(
            self.nodes[:-1], min(self.random.choice((0, 0, 1, 2)), len(self.nodes) - 1)
        )
        outputs = {
            node.tensor: node for node in [*others, self.nodes[-1]] if node.tensor.op.tag != "placeholder"
        }
        self.outputs = list(outputs.values()) or [self.unary(self.nodes[0])]

    def symbolic(self, shape):
        return [self.variables.get(extent, extent) for extent in shape]

    def placeholder(self, shape, dtype):
        values = self.numbers.uniform(0 if dtype == "uint8" else -9, 9, shape)
        array = values > 0 if dtype == "bool" else values.astype(numpy_type(dtype))
        self.inputs.append(Node(tvm.placeholder(self.symbolic(shape), dtype, f"x{len(self.inputs)}"), array))
        return self.inputs[-1]

    def cast(self, node, dtype):
        if dtype not in ("float32", "bool") and node.largest > 100:
            node = self.small(node, least=0)
        if dtype == "uint8" and node.value.min() < 0:
            node = self.small(node, least=0)
        return Node(dsl.cast_to(node.tensor, dtype), node.value.astype(np.float64).astype(numpy_type(dtype)))

    def small(self, node, least=-9):
        node = self.cast(node, "float32")
        return Node(dsl.clip(node.tensor, 9, least), np.clip(node.value, least, 9))

    def number(self, node, allowed=NUMBERS):
        """A node that arithmetic takes, and whose square cannot overflow."""
        node = self.small(node) if node.largest > 100 else node
        return node if node.dtype in allowed else self.cast(node, self.random.choice(allowed))

    def spread(self, node, shape):
        return Node(dsl.broadcast(node.tensor, self.symbolic(shape)), np.broadcast_to(node.value, shape))

    def partner(self, node):
        """An earlier node, or an input that may need a broadcast."""
        earlier = [other for other in self.nodes if other.shape == node.shape]
        if earlier and self.random.random() < 0.4:
            return self.cast(self.number(self.random.choice(earlier)), node.dtype)
        shape = [self.random.choice((extent, extent, 1)) for extent in node.shape]
        source = self.placeholder(
            shape[self.random.choice((0, 0, len(shape) - 1)) :], self.random.choice(DTYPES)
        )
        if self.random.random() < 0.5:
            return self.cast(self.spread(source, node.shape), node.dtype)
        return self.spread(self.cast(source, node.dtype), node.shape)

    def binary(self, node):
        a = self.number(node)
        b = self.partner(a)
        pairs = {dsl.vadd: np.add, dsl.vsub: np.subtract, dsl.vmul: np.multiply}
        pairs |= {dsl.vmax: np.maximum, dsl.vmin: np.minimum}
        ours, theirs = self.random.choice(list(pairs.items()))
        return Node(ours(a.tensor, b.tensor), theirs(a.value, b.value))

    def unary(self, node):
        a = self.number(node, FLOATS)
        return self.random.choice(
            (
                Node(dsl.vsqrt(dsl.vabs(a.tensor)), np.sqrt(np.abs(a.value))),
                Node(dsl.vrelu(a.tensor), np.maximum(a.value, 0)),
                Node(dsl.floor(a.tensor), np.floor(a.value).astype(np.int32)),
                Node(dsl.round(a.tensor), np.rint(a.value).astype(np.int32)),
                Node(dsl.vdiv(a.tensor, dsl.vadds(dsl.vabs(a.tensor), 1)), a.value / (np.abs(a.value) + 1)),
            )
        )

    def with_scalar(self, node):
        a = self.number(node)
        scalar = a.value.dtype.type(self.random.uniform(-5, 5))
        pairs = {dsl.vadds: np.add, dsl.vmuls: np.multiply, dsl.vmaxs: np.maximum, dsl.vmins: np.minimum}
        ours, theirs = self.random.choice(list(pairs.items()))
        return Node(ours(a.tensor, tvm.const(scalar, a.dtype)), theirs(a.value, scalar))

    def convert(self, node):
        return self.cast(node, self.random.choice(DTYPES))

    def choose(self, node):
        a = self.number(node, FLOATS)
        b, then = self.partner(a), self.number(self.partner(a))
        name = self.random.choice(list(COMPARISONS))
        truth = Node(dsl.vcmp(a.tensor, b.tensor, name), COMPARISONS[name](a.value, b.value))
        self.nodes.append(truth)
        if self.random.random() < 0.5:
            return Node(dsl.vsel(truth.tensor, then.tensor, 3), np.where(truth.value, then.value, 3))
        otherwise = self.partner(then)
        chosen = dsl.vsel(truth.tensor, then.tensor, otherwise.tensor)
        return Node(chosen, np.where(truth.value, then.value, otherwise.value))

    def reduce(self, node, keepdims=None):
        rank = len(node.shape)
        axes = tuple(self.random.sample(range(rank), self.random.choice((1, self.random.randint(1, rank)))))
        keepdims = self.random.random() < 0.5 if keepdims is None else keepdims
        ours, theirs = self.random.choice(
            ((dsl.reduce_sum, np.sum), (dsl.reduce_max, np.max), (dsl.reduce_min, np.min))
        )
        a = self.number(node)
        if theirs is np.sum:
            a = self.cast(
                self.cast(self.small(a), "int32"), self.random.choice(("float32", "float32", "int32"))
            )
        value = np.atleast_1d(theirs(a.value, axis=axes, keepdims=keepdims)).astype(a.value.dtype)
        return Node(ours(a.tensor, list(axes), keepdims), value)

    def normalise(self, node):
        self.nodes.append(statistic := self.reduce(node, keepdims=True))
        a, b = self.cast(node, "float32"), self.spread(self.cast(statistic, "float32"), node.shape)
        return Node(dsl.vsub(a.tensor, b.tensor), a.value - b.value)

    def cut_and_join(self, node):
        axis = self.random.randrange(len(node.shape))
        if (extent := node.shape[axis]) == 1:
            return Node(dsl.concat([node.tensor] * 2, axis), np.concatenate([node.value] * 2, axis))
        first = self.random.randrange(1, extent)
        _shapes, parts = dsl.split(node.tensor, axis, [first, extent - first])
        return Node(dsl.concat(parts[::-1], axis), np.roll(node.value, -first, axis))
