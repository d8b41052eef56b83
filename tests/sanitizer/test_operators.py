"""An operator declares its outputs and its workspace."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import ascendsim
from ascendsim.toolchain.project.build import build

HOST = """
#include "register/op_def_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context) {
  context->SetBlockDim(1);
  context->GetWorkspaceSizes(1)[0] = (16 << 20) + 256;
  context->GetRawTilingData()->Append(static_cast<int32_t>(*context->GetAttrs()->GetInt(0)));
  return ge::GRAPH_SUCCESS;
}

struct Stage : ops::OpDef {
  explicit Stage(const char* name) : OpDef(name) {
    Input("x").ParamType(ops::REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("y").ParamType(ops::REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Attr("how").Int();
    AICore().SetTiling(Tile).AddConfig("ascend910b");
  }
};
OP_ADD(Stage);
"""

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
enum { kRight, kPaddedOutput, kPaddedWorkspace, kPastWorkspace };
struct Plan { int32_t how; };

extern "C" __global__ __aicore__ void stage(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(Plan);
  GET_TILING_DATA(plan, tiling);
  GlobalTensor<float> from, to, scratch;
  from.SetGlobalBuffer((__gm__ float*)x);
  to.SetGlobalBuffer((__gm__ float*)y);
  scratch.SetGlobalBuffer((__gm__ float*)GetUserWorkspace(workspace));
  LocalTensor<float> whole(TPosition::VECCALC, 0, 64), most(TPosition::VECCALC, 256, 64);
  DataCopy(whole, from, 64);
  DataCopy(most, from, 56);
  PipeBarrier<PIPE_ALL>();
  DataCopy(scratch[plan.how == kPastWorkspace ? 64 : 0], plan.how == kPaddedWorkspace ? most : whole, 64);
  DataCopy(to, plan.how == kPaddedOutput ? most : whole, 64);
}
"""

# `caller HOW WAITS` takes its workspace from a larger pool.
CALLER = """#include <cstdlib>
#include "acl/acl.h"
#include "aclnn_stage.h"
static aclTensor* tensor() {
  void* memory;
  const int64_t shape = 64;
  aclrtMalloc(&memory, 256, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(memory, 256, 0, 256);
  return aclCreateTensor(&shape, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &shape, 1, memory);
}
int main(int, char** words) {
  uint64_t bytes;
  aclOpExecutor* executor;
  void* pool;
  aclrtSetDevice(0);
  if (aclnnStageGetWorkspaceSize(tensor(), atoi(words[1]), tensor(), &bytes, &executor) != 0) return 1;
  aclrtMalloc(&pool, 2 * bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  if (aclnnStage(pool, bytes, executor, nullptr) != 0) return 1;
  if (atoi(words[2])) aclrtSynchronizeStream(nullptr);
  return aclrtFree(pool);
}
"""

SCRIPT = """import sys, mskl, numpy as np
x, y = np.arange(64, dtype=np.float32), np.zeros(64, np.float32)
tiling = mskl.tiling_func("Stage", [x], [y], sys.argv[1], attr={"how": 1})
mskl.get_kernel_from_binary(sys.argv[2])(x, y, tiling.workspace, tiling.tiling_data)
print(*y[55:57])
"""

X = np.arange(64, dtype=np.float32)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    ascendsim.activate()
    folder = tmp_path_factory.mktemp("stage")
    for name, text in (("op_host/stage.cpp", HOST), ("op_kernel/stage.cpp", KERNEL), ("caller.cpp", CALLER)):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def project(folder):
    return build(folder, folder / "out")


@pytest.fixture(scope="module")
def caller(folder, project):
    header, library = (
        next((folder / "out").rglob(name)).parent for name in ("aclnn_stage.h", "libcust_opapi.so")
    )
    flags = [f"-I{header}", f"-L{library}", "-lcust_opapi", f"-Wl,-rpath,{library}"]
    subprocess.run(["bisheng", folder / "caller.cpp", *flags, "-o", folder / "caller"], check=True)
    return folder / "caller"


def test_undefined_bytes_are_an_error_in_an_output_and_a_warning_elsewhere(folder):
    stage, y = ascendsim.load_operator(folder), np.empty_like(X)
    assert stage.run(X, 0, out=y).findings == ()
    (warning,) = stage.run(X, 2, out=y).findings
    assert (warning.kind, warning.severity, warning.locations[0].line) == ("uninitialized", "warning", 17)
    with pytest.raises(ascendsim.OperatorError, match=r"`y` \(GM bytes 224 to 256\)") as caught:
        stage(X, 1, out=y)
    (error,) = caught.value.findings
    assert isinstance(error, ascendsim.Finding)
    assert (error.kind, error.severity, error.locations[0].line) == ("uninitialized", "error", 18)


def test_mskl_declares_its_outputs_and_goes_on_as_the_board_does(run, project, tmp_path):
    (tmp_path / "launch.py").write_text(SCRIPT, encoding="utf-8")
    result = run("launch.py", project.tiling_library, project.operators[0].kernel_files[0])
    assert [(each["severity"], each["kind"]) for each in result.findings] == [("error", "uninitialized")]
    assert result.stdout == "55.0 nan\n"


def test_a_workspace_in_a_pool_has_its_own_end(run, caller):
    assert run(caller, 0, 1).findings == []
    (finding,) = run(caller, 3, 1).findings
    assert (finding["kind"], finding["locations"][0]["line"]) == ("out-of-bounds", 17)
    assert "of a workspace of" in finding["message"]


def test_a_workspace_that_is_freed_before_the_queued_call_runs(run, caller):
    (finding,) = run(caller, 0, 0).findings
    assert finding["kind"] == "host"
    assert [(Path(at["file"]).name, at["line"]) for at in finding["locations"]] == [
        ("caller.cpp", 20),
        ("caller.cpp", 18),
    ]
