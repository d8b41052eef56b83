"""In TIK: multiplies each row by its own factor, on 8 cores and with double buffering."""

import numpy as np
from tbe import tik

CORES, ROWS, COLUMNS = 8, 96, 1024


def scale_rows():
    program = tik.Tik()
    x = program.Tensor("float32", (ROWS, COLUMNS), tik.scope_gm, "x")
    factors = program.Tensor("float32", (ROWS,), tik.scope_gm, "factors")
    y = program.Tensor("float32", (ROWS, COLUMNS), tik.scope_gm, "y")
    with program.for_range(0, CORES, block_num=CORES) as core:
        factors_ub = program.Tensor("float32", (ROWS,), tik.scope_ubuf, "factors_ub")
        program.data_move(factors_ub, factors, 0, 1, ROWS // 8, 0, 0)
        with program.for_range(0, ROWS // CORES, thread_num=2) as turn:
            row = turn * CORES + core
            row_ub = program.Tensor("float32", (COLUMNS,), tik.scope_ubuf, "row_ub")
            factor = program.Scalar("float32", init_value=factors_ub[row])
            program.data_move(row_ub, x[row, 0], 0, 1, COLUMNS // 8, 0, 0)
            program.vec_muls(64, row_ub, row_ub, factor, COLUMNS // 64, 8, 8)
            program.data_move(y[row, 0], row_ub, 0, 1, COLUMNS // 8, 0, 0)
    program.BuildCCE("tik_scale_rows", inputs=[x, factors], outputs=[y])
    return program


if __name__ == "__main__":
    random = np.random.default_rng(0)
    x, factors = random.random((ROWS, COLUMNS), np.float32), random.random(ROWS, np.float32)
    (y,) = scale_rows().tikdb.start_debug({"x": x, "factors": factors})
    np.testing.assert_array_equal(y, x * factors[:, None])
    print("tik_scale_rows: the values are right")
