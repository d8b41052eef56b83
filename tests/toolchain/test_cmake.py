"""The three styles of CMake project."""

import sys
from pathlib import Path

import numpy as np
import pytest

from ascendsim.runtime.kernels import KernelFile
from projects import Project

NINJA = ["-GNinja", f"-DCMAKE_MAKE_PROGRAM={Path(sys.executable).with_name('ninja')}"]
GENERATORS = pytest.mark.parametrize("generator", [[], NINJA], ids=["make", "ninja"])

TILING = "#include <cstdint>\nstruct Tiling { int32_t base; int64_t step; };\nconstexpr int kExtra = 0;\n"
KERNEL = """\
#include "kernel_operator.h"
#include "tiling.h"
extern "C" __global__ __aicore__ void NAME(GM_ADDR out, Tiling tiling, float factor) {
  const int64_t block = AscendC::GetBlockIdx();
  ((__gm__ int32_t*)out)[block] = (tiling.base + tiling.step * block) * factor + kExtra + OFFSET;
}
"""
FILES = {
    "headers/tiling.h": TILING,
    "ramp.cpp": KERNEL.replace("NAME", "ramp"),
    "slope.cpp": KERNEL.replace("NAME", "slope"),
}


def project_in(tmp_path, files):
    return Project(tmp_path / "my 工程", FILES | files, ASCENDSIM_HOME=str(tmp_path / "sim home"))


def shell(project, script):
    """Runs in a shell that has only this project's own toolkit active."""
    for name in ("LD_LIBRARY_PATH", "CMAKE_PREFIX_PATH"):
        project.environment.pop(name, None)
    return project.run("bash", "-ec", f'eval "$("$0" -m ascendsim env)"; {script}', sys.executable)


def build_and_install(project, *options):
    configure = " ".join(f"'{option}'" for option in options)
    result = shell(
        project,
        f'cmake -B build --no-warn-unused-cli -DPACKAGE="$ASCEND_HOME_PATH" {configure}; '
        "cmake --build build -j 2; cmake --install build --prefix out",
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Warning" not in result.stderr


LANGUAGE_PROJECT = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(demo LANGUAGES ASC CXX)
include_directories(headers $ENV{ASCEND_HOME_PATH}/include)
set_source_files_properties(ramp.cpp PROPERTIES LANGUAGE ASC)
add_library(kernels SHARED ramp.cpp)
target_compile_definitions(kernels PRIVATE OFFSET=100)
add_library(launcher STATIC launcher.asc)
target_compile_options(launcher PRIVATE $<$<COMPILE_LANGUAGE:ASC>: --npu-arch=dav-2201>)
add_executable(demo main.cpp)
target_link_libraries(demo launcher kernels)
""",
    "launcher.asc": """\
#include "tiling.h"
extern "C" __global__ __aicore__ void ramp(GM_ADDR out, Tiling tiling, float factor);
void launch(void* out) { ramp<<<2, nullptr, nullptr>>>(out, Tiling{1, 2}, 3); }
""",
    "main.cpp": """\
#include "host.h"
void launch(void* out);
int main() { Device device; Ints out; launch(out.address); out.show("ramp", 2); }
""",
}


@GENERATORS
def test_the_language_asc_and_its_dependencies(tmp_path, generator):
    project = project_in(tmp_path, LANGUAGE_PROJECT)
    build_and_install(project, *generator)
    assert shell(project, "build/demo").stdout == "ramp: 103 109\n"
    project.write("headers/tiling.h", TILING.replace("kExtra = 0", "kExtra = 1000"))
    assert shell(project, "cmake --build build -j 2 >&2; build/demo").stdout == "ramp: 1103 1109\n"


def test_a_project_with_no_other_language_installs(tmp_path):
    lists = LANGUAGE_PROJECT["CMakeLists.txt"].replace("ASC CXX", "ASC").replace("main.cpp", "main.asc")
    lists += (
        "install(TARGETS demo kernels)\nset_property(TARGET demo PROPERTY INSTALL_RPATH $ORIGIN/../lib)\n"
    )
    files = {"CMakeLists.txt": lists, "main.asc": LANGUAGE_PROJECT["main.cpp"]}
    project = project_in(tmp_path, LANGUAGE_PROJECT | files)
    build_and_install(project, *NINJA)
    assert shell(project, "rm -r build; out/bin/demo").stdout == "ramp: 103 109\n"


CLASSIC_PROJECT = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.16)
project(demo CXX)
include(${PACKAGE}/tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascendc_library(kernels ${KIND} ramp.cpp)
ascendc_fatbin_library(loadable ramp.cpp slope.cpp)
foreach(target kernels loadable)
  ascendc_compile_definitions(${target} PRIVATE -DOFFSET=100)
  ascendc_include_directories(${target} PUBLIC headers)
  ascendc_compile_options(${target} PRIVATE --cce-auto-sync=off -forward-options-to-host-compiler -Wall)
endforeach()
add_executable(demo main.cpp)
target_compile_options(demo PRIVATE -std=c++11 -Wall -Werror -D_GLIBCXX_USE_CXX11_ABI=0)
target_link_libraries(demo PRIVATE host_intf_pub kernels c_sec)
""",
    "main.cpp": """\
#include "aclrtlaunch_ramp.h"
#include "host.h"
#include "tiling.h"
int main() {
  Device device;
  Ints out;
  Tiling tiling{1, 2};
  if (ACLRT_LAUNCH_KERNEL(ramp)(2, nullptr, out.address, &tiling, 3) != 0) return 1;
  out.show("ramp", 2);
  return ACLRT_LAUNCH_KERNEL(ramp)(0, nullptr, out.address, &tiling, 3) == 0;
}
""",
}


@pytest.mark.parametrize(("generator", "kind"), [([], "SHARED"), (NINJA, "STATIC")], ids=["make", "ninja"])
def test_a_classic_project(tmp_path, generator, kind):
    project = project_in(tmp_path, CLASSIC_PROJECT)
    build_and_install(project, *generator, f"-DKIND={kind}", "-DSOC_VERSION=ascend910b1")
    assert project.output("build/demo") == "ramp: 103 109\n"
    assert (project.folder / "out/include/kernels/aclrtlaunch_ramp.h").exists()

    loaded = KernelFile(project.folder / "out/fatbin/loadable/loadable.o")
    for name in ("ramp", "slope"):
        out = np.zeros(2, np.int32)
        loaded[name].run(2, [out, np.array([1, 2], np.int64).tobytes(), np.float32(3)])
        assert out.tolist() == [103, 109]


CPU_PROJECT = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.16)
project(demo CXX)
find_package(tikicpulib REQUIRED)
add_library(kernels SHARED ramp.cpp)
target_include_directories(kernels PUBLIC headers)
target_compile_definitions(kernels PRIVATE OFFSET=100)
target_link_libraries(kernels PUBLIC tikicpulib::${SOC_VERSION})
add_executable(demo main.cpp)
target_link_libraries(demo PRIVATE kernels ascendcl)
""",
    "main.cpp": """\
#include <cstdio>
#include "tikicpulib.h"
#include "tiling.h"
extern "C" __global__ __aicore__ void ramp(GM_ADDR out, Tiling tiling, float factor);
int main() {
  auto* out = static_cast<int32_t*>(AscendC::GmAlloc(8));
  const Tiling tiling{1, 2};
  AscendC::SetKernelMode(KernelMode::AIV_MODE);
  ICPU_RUN_KF(ramp, 2, (uint8_t*)out, tiling, 3.0F);
  printf("debug %d: %d %d\\n", ASCENDC_CPU_DEBUG, out[0], out[1]);
}
""",
}


def test_a_cpu_debug_project(tmp_path):
    project = project_in(tmp_path, CPU_PROJECT)
    build_and_install(project, "-DSOC_VERSION=Ascend910B1")
    assert project.output("build/demo").endswith("debug 1: 103 109\n")


@pytest.mark.parametrize("files", [CLASSIC_PROJECT, CPU_PROJECT], ids=["classic", "cpu"])
def test_an_unknown_chip_stops_the_configuration(tmp_path, files):
    script = 'cmake -B build -DPACKAGE="$ASCEND_HOME_PATH" -DSOC_VERSION=Ascend310P3'
    result = shell(project_in(tmp_path, files), script)
    assert result.returncode != 0
    assert "unknown chip 'Ascend310P3': ascendsim models Ascend910B1, Ascend910B2, " in result.stderr
