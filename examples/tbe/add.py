"""z = x + y, as operators are written. Run it with `ascendsim run examples/tbe/add.py`."""

import numpy as np
import tbe.dsl as tbe
from tbe import tvm
from tbe.common.utils import para_check, shape_util

from ascendsim import compiler


@para_check.check_input_type(dict, dict, dict, str)
def add(input_x, input_y, output_z, kernel_name="add"):
    shape_util.compare_tensor_dict_key(input_x, input_y, "shape")
    para_check.check_dtype(input_x["dtype"], ("float16", "float32", "int32"), param_name="input_x")
    x = tvm.placeholder(input_x["shape"], input_x["dtype"], name="x")
    y = tvm.placeholder(input_y["shape"], input_y["dtype"], name="y")
    z = tbe.vadd(x, y)
    with tvm.target.cce():
        schedule = tbe.auto_schedule(z)
    tbe.build(schedule, {"name": kernel_name, "print_ir": False, "tensor_list": [x, y, z]})


if __name__ == "__main__":
    x, y = np.random.default_rng(0).standard_normal((2, 500, 1001), np.float32)
    described = {"shape": x.shape, "dtype": "float32", "format": "ND"}
    add(described, described, described)
    np.testing.assert_array_equal(compiler.load("kernel_meta/add.json")(x, y), x + y)
    print("add: the values are right")
