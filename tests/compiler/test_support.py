"""`para_check`, `shape_util` and the error helpers."""

import pytest

from compiler.kernels import adapter

para_check, shape_util = adapter.para_check, adapter.shape_util
X = {"shape": (2, 3), "dtype": "float16"}


@para_check.check_op_params(
    para_check.REQUIRED_INPUT,
    para_check.OPTION_INPUT,
    para_check.REQUIRED_OUTPUT,
    para_check.OPTION_ATTR_LIST_INT,
    para_check.KERNEL_NAME,
)
def operator(x, bias, y, axes=None, kernel_name="operator"):
    return kernel_name


def test_good_parameters_pass():
    assert operator(X, None, X, [0], kernel_name="k") == "k"


@pytest.mark.parametrize(
    ("mistake", "code", "words"),
    [
        (lambda: operator([], None, X), "E80003", "x must be dict, not list"),
        (lambda: operator({"shape": [1]}, None, X), "E80004", "x lacks the key 'dtype'"),
        (lambda: operator(X, X | {"shape": [1] * 9}, X), "E80012", "bias.* 0 to 8 axes"),
        (lambda: operator(X, None, X, [0.5]), "E80003", r"axes\[0\] must be"),
        (lambda: operator(X, None, X, kernel_name="a b"), "E80020", "kernel_name is 'a b'"),
        (lambda: para_check.check_dtype("int8", ["float16"], "x"), "E80008", "the dtype of x is 'int8'"),
        (lambda: shape_util.broadcast_shapes([2], [3]), "E80013", r"\[2\] and \[3\], cannot be broadcast"),
        (lambda: shape_util.axis_check(2, -3), "E80002", "from -2 to 1"),
        (lambda: adapter.error_manager_vector.raise_err_specific_reson("op", "{why}"), "E61001", "op: {why}"),
    ],
)
def test_a_refusal_has_the_vendors_form(mistake, code, words):
    with pytest.raises(RuntimeError, match=words) as caught:
        mistake()
    assert caught.value.args[0]["errCode"] == code


def test_shapes():
    assert shape_util.broadcast_shapes([3, 1], [2, 1, 4]) == ([1, 3, 1], [2, 1, 4], [2, 3, 4])
    assert shape_util.refine_shapes_for_broadcast([2, 3, 4, 5], [4, 5]) == ([6, 20], [1, 20])
    assert shape_util.axis_check(4, [-1, 0, 3]) == [0, 3]
    assert shape_util.scalar2tensor_one(()) == [1]


def test_a_name_that_we_lack_says_so():
    with pytest.raises(AttributeError, match=r"tbe\.dsl\.conv is not modelled"):
        _ = adapter.tbe.conv
