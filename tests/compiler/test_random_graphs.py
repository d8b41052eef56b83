"""Random graphs match NumPy, and the sanitizer finds nothing in them. Their kernels have auto-sync off."""

import numpy as np
import pytest

from compiler.graphs import Graph
from compiler.kernels import build, run_clean


@pytest.mark.parametrize("seed", [*range(40), 271, 279, 621])
def test_a_random_graph(seed):
    check(Graph(seed))


@pytest.mark.parametrize("seed", [*range(1000, 1015), 1130])
def test_a_random_graph_with_dynamic_shapes(seed):
    check(Graph(seed, is_dynamic=True))


def check(graph):
    kernel = build([node.tensor for node in graph.inputs], [node.tensor for node in graph.outputs])
    outputs = run_clean(kernel, *(node.value for node in graph.inputs))
    for output, node in zip(outputs, graph.outputs, strict=True):
        assert (output.dtype, output.shape) == (node.value.dtype, node.shape)
        np.testing.assert_array_equal(output.astype(np.float64), node.value.astype(np.float64))
