"""The two-byte types, scalar helpers, layouts and tensor lists."""

import ml_dtypes
import numpy as np
import pytest

from harness import build, failure, line_of

SOURCE = r"""
#define KERNEL(name) extern "C" __global__ __aicore__ void name(GM_ADDR in, GM_ADDR out, uint32_t n)
template <class In, class Out, class F> __aicore__ void map(GM_ADDR in, GM_ADDR out, uint32_t n, F f) {
  GlobalTensor<In> x; GlobalTensor<Out> y;
  x.SetGlobalBuffer((__gm__ In*)in); y.SetGlobalBuffer((__gm__ Out*)out);
  for (uint32_t i = 0; i < n; ++i) y.SetValue(i, f(x.GetValue(i)));
}
#define MAP(name, In, Out, ...) KERNEL(name) { map<In, Out>(in, out, n, [](In x) { return __VA_ARGS__; }); }
MAP(from_half, half, float, float(x))
MAP(from_bfloat16, bfloat16_t, float, ToFloat(x))
MAP(to_half, float, half, half(x))
MAP(to_bfloat16, float, bfloat16_t, ToBfloat16(x))
MAP(half_arithmetic, half, half, -(x * x + x) / half(3) - x)
MAP(to_odd, float, half, ScalarCast<float, half, RoundMode::CAST_ODD>(x))
MAP(cast_rint, float, int32_t, ScalarCast<float, int32_t, RoundMode::CAST_RINT>(x))
MAP(cast_floor, float, int32_t, ScalarCast<float, int32_t, RoundMode::CAST_FLOOR>(x))
MAP(cast_ceil, float, int32_t, Cast<float, int32_t, RoundMode::CAST_CEIL>(x))
MAP(cast_round, float, int32_t, ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(x))
MAP(negate_int4, int4b_t, int4b_t, int4b_t(-1 - x))
MAP(ones, uint64_t, int64_t, ScalarGetCountOfValue<1>(x))
MAP(leading_zeros, uint64_t, int64_t, ScalarCountLeadingZero(x))
MAP(first_one, uint64_t, int64_t, ScalarGetSFFValue<1>(x))
MAP(sign_run, int64_t, int64_t, CountBitsCntSameAsSignBit(x))
MAP(alignment, uint64_t, int64_t, AlignUp(x % 1000, 24) + DivCeil(x % 1000, 7) + Ceil(x % 1000, 5))

KERNEL(layouts) {
  auto* y = (__gm__ int64_t*)out;
  y[0] = MakeLayout(MakeShape(3, 4, 5), MakeStride(20, 5, 1))(MakeCoord(1, 2, 3));
  auto nested = MakeLayout(MakeShape(MakeShape(2, 4), MakeShape(3, 5)),
                           MakeStride(MakeStride(3, 6), MakeStride(1, 24)));
  y[1] = Crd2Idx(MakeCoord(11, 12), nested);
  y[2] = nested.GetShape<1, 0>();
  using Tile = Layout<Shape<Std::Int<4>, Std::Int<16>>, Stride<Std::Int<16>, Std::Int<1>>>;
  LocalTensor<TensorTrait<float, TPosition::VECIN, Tile>> tile(64);
  y[3] = tile.GetSize();
  uint32_t dims[] = {2, 3, 7};
  LocalTensor<float> plain; plain.SetShapeInfo(ShapeInfo(3, dims, DataFormat::NZ));
  y[4] = GetShapeSize(plain.GetShapeInfo());
}

KERNEL(tensor_list) {
  auto* y = (__gm__ int64_t*)out;
  ListTensorDesc list((__gm__ void*)in);
  uint64_t dims[8]; TensorDesc<half> desc; desc.SetShapeAddr(dims);
  list.GetDesc(desc, n);  // describe
  y[0] = list.GetSize(); y[1] = desc.GetDim(); y[2] = desc.GetShape(desc.GetDim() - 1);
  y[3] = (int64_t)list.GetDataPtr<half>(n); y[4] = desc.GetDataObj().GetSize();
}

KERNEL(cycles) {
  const int64_t start = GetSystemCycle();
  for (uint32_t i = 0; i < n; ++i) PipeBarrier<PIPE_V>();
  *(__gm__ int64_t*)out = GetSystemCycle() - start;
}
"""

EVERY_PATTERN = np.arange(1 << 16, dtype=np.uint16)


def mapped(name, values, dtype, count=None):
    out = np.zeros(len(values), dtype)
    build(SOURCE)[name].launch(1, values, out, count or len(values))
    return out


def assert_same(actual, expected):
    actual, expected = actual.astype(np.float32), expected.astype(np.float32)
    np.testing.assert_array_equal(actual, expected)
    numbers = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(actual[numbers]), np.signbit(expected[numbers]))


def hard_floats():
    """Every exponent, at and on both sides of the ties of both two-byte types."""
    high = np.arange(1 << 20, dtype=np.uint32) << 12
    return np.concatenate([high, high + 1, high - 1]).view(np.float32)


@pytest.mark.parametrize(("name", "dtype"), [("half", np.float16), ("bfloat16", ml_dtypes.bfloat16)])
def test_two_byte_types_convert_exactly(name, dtype):
    with np.errstate(all="ignore"):
        assert_same(mapped(f"from_{name}", EVERY_PATTERN, np.float32), EVERY_PATTERN.view(dtype))
        assert_same(mapped(f"to_{name}", hard_floats(), dtype), hard_floats().astype(dtype))


def test_half_arithmetic_rounds_at_each_step():
    x = EVERY_PATTERN.view(np.float16)
    with np.errstate(all="ignore"):
        assert_same(mapped("half_arithmetic", x, np.float16), -(x * x + x) / np.float16(3) - x)


def test_rounding_to_odd():
    x = np.float32([0.5, 0.5 + 2**-12, 0.5 + 2**-11 + 2**-13, -0.5 - 2**-13, 1e-30, 1e30])
    expected = [0.5, 0.5 + 2**-11, 0.5 + 2**-11, -0.5 - 2**-11, 2**-24, 65504]
    assert mapped("to_odd", x, np.float16).tolist() == expected


@pytest.mark.parametrize(
    ("mode", "function"),
    [
        ("rint", np.rint),
        ("floor", np.floor),
        ("ceil", np.ceil),
        ("round", lambda x: np.trunc(x + np.copysign(0.5, x))),
    ],
)
def test_rounding_to_integers(mode, function):
    x = hard_floats()[::7].copy()
    with np.errstate(all="ignore"):
        expected = np.clip(np.nan_to_num(function(x.astype(np.float64))), -(2**31), 2**31 - 1)
    np.testing.assert_array_equal(mapped(f"cast_{mode}", x, np.int32), expected)


def test_int4_values_are_half_a_byte():
    packed = np.arange(256, dtype=np.uint8)
    assert mapped("negate_int4", packed, np.uint8, 512).tolist() == (~packed).tolist()


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("ones", int.bit_count),
        ("leading_zeros", lambda x: 64 - x.bit_length()),
        ("first_one", lambda x: (x & -x).bit_length() - 1),
        ("sign_run", lambda x: -1 if x in (0, 2**64 - 1) else 63 - min(x, 2**64 - 1 - x).bit_length()),
        ("alignment", lambda x: -(-(x % 1000) // 24 * 24 + -(x % 1000) // 7 + -(x % 1000) // 5)),
    ],
)
def test_integer_helpers(name, function):
    words = [0, 1, 28, 2**63, 2**64 - 1, 0x0F00000000000000, 0xFFF0000000000100, 12345678901]
    assert mapped(name, np.uint64(words), np.int64).tolist() == [function(word) for word in words]


def test_layouts():
    assert mapped("layouts", np.zeros(5), np.int64).tolist() == [33, 129, 3, 64, 42]


TENSOR_LIST = np.uint64([8 * 8, 2, 8, 2048, 3 | 1 << 32, 4, 5, 6, 0x1000, 0x2000])


@pytest.mark.parametrize(
    ("index", "expected"), [(0, [2, 2, 2048, 0x1000, 16384]), (1, [2, 3, 6, 0x2000, 120])]
)
def test_a_tensor_list(index, expected):
    out = np.zeros(5, np.int64)
    build(SOURCE)["tensor_list"].launch(1, TENSOR_LIST, out, index)
    assert out.tolist() == expected


def test_an_index_past_a_tensor_list():
    finding = failure(build(SOURCE)["tensor_list"], 1, TENSOR_LIST, np.zeros(5), 2)
    assert finding.message == "ListTensorDesc: index 2 of a list of 2 tensors"
    assert finding.locations[0].line == line_of(SOURCE, "// describe")


def test_the_cycle_counter_grows_with_work():
    short, long = np.zeros((2, 1), np.int64)
    assert build(SOURCE)["cycles"].launch(1, None, short, 10000).findings == ()
    build(SOURCE)["cycles"].launch(1, None, long, 20000)
    assert short[0] > 100 and abs(long[0] - 2 * short[0]) <= 3
