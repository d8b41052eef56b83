"""Whole host programs: what they print, and what they leave in a run's records."""

import ctypes
import signal
from pathlib import Path

import numpy as np
import pytest

from ascendsim.report.records import Counts, read_run
from ascendsim.runtime.library import library
from harness import line_of

STRICT = ("-Wall", "-Wextra", "-Werror", "-pedantic")


@pytest.fixture(scope="module")
def scenarios(program):
    return program("scenarios.asc", "bisheng", "--npu-arch=dav-2201")


@pytest.fixture(scope="module")
def cpu_debug(program):
    return program("cpu_debug.cpp", "c++", "-std=c++17", "-DASCENDC_CPU_DEBUG=1", "-Wall", "-Werror")


@pytest.mark.parametrize(
    "compiler", [("cc", "-std=c99"), ("c++", "-std=c++11", "-D_GLIBCXX_USE_CXX11_ABI=0")]
)
def test_the_headers_serve_c_and_old_cpp(program, run, compiler):
    assert run(program("plain.c", *compiler, *STRICT, "-lc_sec")).returncode == 0


def test_float16_helpers_round_as_numpy_does():
    narrow = ctypes.CFUNCTYPE(ctypes.c_uint16, ctypes.c_float)(("aclFloatToFloat16", library()))
    widen = ctypes.CFUNCTYPE(ctypes.c_float, ctypes.c_uint16)(("aclFloat16ToFloat", library()))
    halves = np.arange(0, 2**16, 7, dtype=np.uint16).view(np.float16)
    np.testing.assert_array_equal([widen(bits) for bits in halves.view(np.uint16)], halves)
    finite = halves[np.isfinite(halves)]
    with np.errstate(over="ignore"):
        ties = (finite.astype(np.float32) + np.nextafter(finite, np.float16(0))) / 2
        values = np.concatenate([ties, ties * np.float32(1.001), np.float32([65520, -np.inf, 1e-9])])
        np.testing.assert_array_equal(
            [narrow(value) for value in values], values.astype(np.float16).view(np.uint16)
        )


def test_many_threads_share_the_runtime(scenarios, run, tmp_path):
    result = run(scenarios, "threads", ASCENDSIM_RUN_DIR=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, "600\n", "")
    assert len(read_run(tmp_path).launches) == 1200


def test_a_static_destructor_can_launch(scenarios, run):
    result = run(scenarios, "late")
    assert (result.returncode, result.stdout) == (
        0,
        "1 100000 aclrtFree failed with 100000: devPtr is null\n",
    )


def test_a_fault_is_printed_with_its_source_and_recorded(scenarios, run, tmp_path):
    result = run(scenarios, "fault", ASCENDSIM_RUN_DIR=tmp_path)
    assert [line for line in result.stdout.splitlines() if line[0].islower()] == [
        "before",
        "kernel",
        "after 507035",
    ]
    line = line_of(
        Path(__file__).with_name("programs").joinpath("scenarios.asc").read_text(), "the faulty line"
    )
    assert result.stderr.startswith("error[assertion]: ")
    assert f"scenarios.asc:{line}   AscendC::Trap();  // the faulty line" in result.stderr
    assert "\n  kernel stop, " in result.stderr
    recorded = read_run(tmp_path)
    assert [(launch.kernel, launch.block_dim, launch.failed) for launch in recorded.launches] == [
        ("speak", 1, False),
        ("stop", 3, True),
        ("stop", 3, True),
    ]
    (finding,) = recorded.findings
    assert (finding.kernel, finding.count, finding.locations[0].line) == ("stop", 2, line)


def test_a_refused_launch_is_a_finding(scenarios, run, tmp_path):
    result = run(scenarios, "refusals", ASCENDSIM_RUN_DIR=tmp_path)
    recorded = read_run(tmp_path)
    assert (result.stdout, recorded.launches, recorded.has_error) == ("", (), True)
    reasons = ["blockDim is 0", "blockDim is 65536", "stream 0x1234", "no context"]
    for finding, reason in zip(recorded.findings, reasons, strict=True):
        assert reason in finding.message
        assert f"error[parameter]: {finding.message}\n  kernel speak\n" in result.stderr


@pytest.mark.parametrize(("timing", "counts"), [("1", Counts({"S": 2}, 64, 0)), ("0", None)])
def test_records_survive_a_fork_and_a_kill(scenarios, run, tmp_path, timing, counts):
    result = run(scenarios, "fork", ASCENDSIM_RUN_DIR=tmp_path, ASCENDSIM_TIMING=timing)
    assert result.returncode == -signal.SIGKILL
    launches = read_run(tmp_path).launches
    assert [launch.kernel for launch in launches] == ["increment", "increment", "speak"]
    assert launches[0].counts == counts


def test_a_missing_run_folder_is_said_once_and_stops_nothing(scenarios, run, tmp_path):
    result = run(scenarios, "threads", ASCENDSIM_RUN_DIR=tmp_path / "absent")
    (line,) = result.stderr.splitlines()
    assert result.stdout == "600\n"
    assert "cannot write run records" in line


def test_any_bytes_can_be_recorded(python, tmp_path):
    source = r"""
import ctypes, struct
from ascendsim.runtime.library import library
name = ctypes.create_string_buffer(b'a"\\\n\x1b\xff' + '核'.encode())
kernel = struct.pack("IIIBPPPPII", 56, 1, 0, 0, ctypes.addressof(name), 0, 0, 0, 0, 0)
library().ascendsim_launch(kernel, 0, None, None)
"""
    python(source, ASCENDSIM_RUN_DIR=tmp_path)
    (finding,) = read_run(tmp_path).findings
    assert finding.kernel == 'a"\\\n\x1b\ufffd核'


def test_cpu_debug_mode_starts_the_cores_of_its_kernel_mode(cpu_debug, run, tmp_path):
    result = run(cpu_debug, ASCENDSIM_RUN_DIR=tmp_path)
    assert [line.strip() for line in result.stdout.splitlines()] == [
        "10 11 12 13 14 15",
        "20 22 0 0 0 0",
        "0 0 112 113 0 0",
        "end",
    ]
    assert [(launch.kernel, launch.core_type) for launch in read_run(tmp_path).launches] == [
        ("mark<int32_t, 1>", "mixed"),
        ("mark<int32_t, 2>", "cube"),
        ("mark<int32_t, 1>", "vector"),
    ]


def test_cpu_debug_mode_has_a_system_workspace_for_matmul(program, run):
    result = run(program("cpu_matmul.cpp", "c++", "-std=c++17", "-DASCENDC_CPU_DEBUG=1"))
    a, b = (np.arange(256).reshape(16, 16) % modulus for modulus in (7, 5))
    assert list(map(int, result.stdout.split())) == (a @ b).ravel().tolist()


@pytest.mark.parametrize(
    ("fault", "report"),
    [("bounds", "error[out-of-bounds]"), ("blocks", "ICPU_RUN_KF: blockDim is 0"), ("free", "freed already")],
)
def test_cpu_debug_mode_ends_the_program_at_a_fault(cpu_debug, run, fault, report):
    result = run(cpu_debug, fault)
    assert result.returncode == 1
    assert report in result.stderr
    assert "end" not in result.stdout
