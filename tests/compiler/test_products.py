"""Matrix products, and what is fused around them."""

import ml_dtypes
import numpy as np
import pytest

from compiler.kernels import build, dsl, placeholders, run, run_clean, tvm

RANDOM = np.random.default_rng(7)


def whole(shape, dtype="float16"):
    """Small whole numbers, whose sums of products are exact."""
    return RANDOM.integers(-2, 3, shape).astype(dtype)


@pytest.mark.parametrize(
    ("m", "k", "n", "turn_a", "turn_b", "dtype", "result"),
    [
        (1, 1, 1, False, False, "float16", "float16"),
        (130, 77, 259, True, False, "float16", "float32"),
        (1000, 200, 1100, False, True, "float16", "float16"),
        (33, 300, 17, True, True, "float32", "float32"),
        (64, 40, 100, False, False, ml_dtypes.bfloat16, "bfloat16"),
    ],
)
def test_a_product(m, k, n, turn_a, turn_b, dtype, result):
    a, b = whole((m, k), dtype), whole((k, n), dtype)
    given = a.T.copy() if turn_a else a, b.T.copy() if turn_b else b
    output = run(lambda a, b: dsl.matmul(a, b, turn_a, turn_b, dst_dtype=result), *given)
    assert output.dtype.name == result
    np.testing.assert_array_equal(output.astype(np.float32), a.astype(np.float32) @ b.astype(np.float32))


def test_a_batch_with_work_before_and_after():
    a, b, bias = whole((3, 70, 50)), whole((50, 90)), whole(90, "float32")
    output = run(lambda a, b, bias: dsl.vrelu(dsl.matmul(dsl.vabs(a), b, tensor_bias=bias)), a, b, bias)
    np.testing.assert_array_equal(output, np.maximum(np.abs(a) @ b + bias, 0))


def test_a_product_of_products():
    a = whole((150, 150), "float32")

    def cubed(a):
        return dsl.matmul(dsl.matmul(a, a, dst_dtype="float32"), a, dst_dtype="float32")

    np.testing.assert_array_equal(run(cubed, a), a @ a @ a)


def test_gemm_scales_both_terms():
    a, b, c = whole((20, 30)), whole((30, 40)), whole((20, 40))
    alpha, beta = np.float16([2]), np.float16([-3])

    def function(a, b, c, alpha, beta):
        return dsl.gemm(a, b, {"tensor_c": c, "tensor_alpha": alpha, "tensor_beta": beta})

    np.testing.assert_array_equal(run(function, a, b, c, alpha, beta), 2 * (a @ b) - 3 * c)


def test_the_product_runs_on_the_cube_cores():
    a = whole((256, 256))
    (tensor,) = placeholders(a)
    _outputs, result = build([tensor], [dsl.matmul(tensor, tensor)]).run(a, timed=True)
    assert result.timing.busy_us["M"] > 0 and not result.timing.busy_us.get("V")


def test_dynamic_sizes():
    m, k, n = (tvm.var(name) for name in "mkn")
    x, y = tvm.placeholder((m, k), "float16", "x"), tvm.placeholder((k, n), "float16", "y")
    kernel = build([x, y], [dsl.vadds(dsl.matmul(x, y), 1)])
    for sizes in ((1, 5, 3), (300, 100, 513), (2000, 16, 600)):
        a, b = whole(sizes[:2]), whole(sizes[1:])
        np.testing.assert_array_equal(run_clean(kernel, a, b)[0], np.float32(a) @ np.float32(b) + 1)
