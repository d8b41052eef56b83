"""Which source is instrumented for raw pointers, and the marks on loops."""

import numpy as np
import pytest

from ascendsim.toolchain.raw_pointers import may_use_raw_pointers
from harness import build
from projects import COMPILERS


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("gm.SetGlobalBuffer((__gm__ half*)x + f(2), n * 2); helper(x + 4);", False),
        ("__gm__ uint8_t* y = x + size * n; gm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));", False),
        ("((__gm__ int*)x)[0] = 1;", True),
        ("auto* words = local.GetPhyAddr();", True),
        ("x[3] = 1;", True),
        ("n = *x;", True),
        ("n = *(x + 1);", True),
        ("auto y = x; y[0] = 1;", True),
        ("((int*)x)[0] = 1;", True),
        ("n = member_[0];", True),
    ],
)
def test_only_source_that_may_follow_a_pointer_is_instrumented(body, expected):
    host = "int main() { int x[2]; x[0] = *x; }"
    source = (
        f"struct Op {{ GM_ADDR member_; }}; __global__ __aicore__ void kernel(GM_ADDR x) {{ {body} }} {host}"
    )
    assert may_use_raw_pointers(source) == expected


LOOPS = """
__aicore__ constexpr int Halvings(int n) { int count = 0; while (n > 1) n /= 2, ++count; return count; }
static_assert(Halvings(8) == 3);
__aicore__ inline int Forever(int n) { while (true) { if (++n % 7 == 0) return n; } }

extern "C" __global__ __aicore__ void loops(GM_ADDR out, int n) {
  GlobalTensor<int> gm;
  gm.SetGlobalBuffer((__gm__ int*)out);
  int a = 0, b = 0, c = 0, d = 0;
  if (n < 0) while (a < 5) ++a; else a = 9;
  do do ++b; while (b % 3 != 0); while (b < n);
  for (;;) { do { ++c; } while (0); if (c < 4) continue; break; }
  switch (n) { case 10: while (true) { if (++d == 2) break; } d *= 10; break; default: d = -1; }
#pragma unroll
  for (int i = 0; i < 4; ++i) { if (i == 2) break; ++d; }
  const int results[] = {a, b, c, d, Forever(n)};
  for (int i = 0; i < 5; ++i) gm.SetValue(i, results[i]);
}
"""


@pytest.mark.parametrize("compiler", COMPILERS)
def test_marked_loops_mean_what_they_did(compiler, monkeypatch):
    monkeypatch.setenv("ASCENDSIM_CXX", compiler)
    out = np.zeros(5, np.int32)
    build(LOOPS, "-Wall", "-Wextra", "-Wshadow", "-Werror")["loops"].launch(1, out, 10)
    assert out.tolist() == [9, 12, 4, 22, 14]
