"""The errors that operators raise for their own parameters."""

import inspect
from collections.abc import Callable
from typing import Any, NoReturn

from ascendsim.compiler.errors import CompileError


def _raiser(code: str, parameters: str, text: str) -> Callable[..., NoReturn]:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature(
        [inspect.Parameter(name, kind) for name in ("op_name", *parameters.split())]
    )

    def function(*arguments: Any, **named: Any) -> NoReturn:
        raise CompileError(
            f"{{op_name}}: {text}".format(**signature.bind(*arguments, **named).arguments), code
        )

    return function


raise_err_input_value_invalid = _raiser(
    "E80000",
    "param_name excepted_value real_value",
    "{param_name} is {real_value}, but it must be {excepted_value}",
)
raise_err_miss_mandatory_parameter = _raiser("E80001", "param_name", "{param_name} is missing")
raise_err_input_param_not_in_range = _raiser(
    "E80002",
    "param_name min_value max_value real_value",
    "{param_name} is {real_value}, but it must be from {min_value} to {max_value}",
)
raise_err_input_dtype_not_supported = _raiser(
    "E80008",
    "param_name excepted_dtype_list dtype",
    "{param_name} is {dtype}, but it must be one of {excepted_dtype_list}",
)
raise_err_check_params_rules = _raiser(
    "E80009", "rule_desc param_name param_value", "{param_name} is {param_value}, but {rule_desc}"
)
raise_err_input_format_invalid = _raiser(
    "E80015",
    "param_name excepted_format_list actual_format",
    "{param_name} is in {actual_format}, but it must be in {excepted_format_list}",
)
raise_err_inputs_shape_not_equal = _raiser(
    "E80017",
    "param_name1 param_name2 param1_shape param2_shape expect_shape",
    "{param_name1} is {param1_shape} and {param_name2} is {param2_shape}, but both must be {expect_shape}",
)
raise_err_inputs_dtype_not_equal = _raiser(
    "E80018",
    "param_name1 param_name2 param1_dtype param2_dtype",
    "{param_name1} is {param1_dtype}, but {param_name2} is {param2_dtype}",
)
raise_err_input_shape_invalid = _raiser(
    "E80028", "param_name error_detail", "the shape of {param_name}: {error_detail}"
)
raise_err_two_input_shape_invalid = _raiser(
    "E80029",
    "param_name1 param_name2 error_detail",
    "the shapes of {param_name1} and {param_name2}: {error_detail}",
)
raise_err_two_input_dtype_invalid = _raiser(
    "E80030",
    "param_name1 param_name2 error_detail",
    "the dtypes of {param_name1} and {param_name2}: {error_detail}",
)
raise_err_specific_reson = _raiser("E61001", "reason", "{reason}")
