"""Events, barriers, kernel types and synchronisation between cores."""

import numpy as np
import pytest

from harness import build, failure, line_of

SOURCE = r"""
#define KERNEL(name) extern "C" __global__ __aicore__ void name(GM_ADDR data, uint32_t n)
__aicore__ inline GlobalTensor<int32_t> global(GM_ADDR data) {
  GlobalTensor<int32_t> gm; gm.SetGlobalBuffer((__gm__ int32_t*)data); return gm;
}
__aicore__ inline LocalTensor<int32_t> local() { return {TPosition::VECCALC, 0, 512}; }

// The store is issued first, but its pipe waits for the load that is issued after it.
KERNEL(wait_before_set) {
  auto gm = global(data);
  WaitFlag<HardEvent::MTE2_MTE3>(3);
  DataCopy(gm[8], local(), 8);
  set_flag(PIPE_MTE3, PIPE_S, EVENT_ID0);
  DataCopy(local(), gm, 8);
  SetFlag<HardEvent::MTE2_MTE3>(3);
  wait_flag(PIPE_MTE3, PIPE_S, EVENT_ID0);
  gm.SetValue(16, gm.GetValue(15));
}

KERNEL(event_ids) {
  TPipe pipe; auto gm = global(data);
  gm(0) = pipe.AllocEventID<HardEvent::V_S>();
  gm(1) = pipe.AllocEventID<HardEvent::V_S>();
  gm(2) = pipe.FetchEventID(HardEvent::V_S);
  gm(3) = pipe.FetchEventID<HardEvent::V_S>();
  gm(4) = pipe.FetchEventID(HardEvent::S_V);
  pipe.ReleaseEventID<HardEvent::V_S>(0);
  gm(5) = GetTPipePtr()->FetchEventID(HardEvent::V_S);
}

KERNEL(faults) {
  if (n == 0) WaitFlag<HardEvent::MTE2_V>(1);  // never set
  if (n == 1) WaitFlag<HardEvent::V_S>(1);  // scalar waits
  if (n == 2) { WaitFlag<HardEvent::MTE2_V>(0); WaitFlag<HardEvent::V_MTE2>(0);  // cycle
                SetFlag<HardEvent::MTE2_V>(0); SetFlag<HardEvent::V_MTE2>(0); PipeBarrier<PIPE_ALL>(); }
  if (n == 3) SetFlag<HardEvent::MTE2_V>(8);  // id 8
  if (n == 4) PipeBarrier<PIPE_S>();  // scalar barrier
  if (n == 5 && GetBlockIdx() != 2) SyncAll();  // one is missing
  if (n == 6) CrossCoreWaitFlag(3);  // no sender
  if (n == 7) IBWait(global(data), local(), 0, 0);  // no IBSet
  if (n == 8) CrossCoreSetFlag<0, PIPE_MTE3>(16);  // flag 16
}

template <int kind> __aicore__ void report(GM_ADDR data) {
  auto row = global(data)[(GetBlockIdx() + (g_coreType == AIC ? 0 : GetBlockNum() * kind)) * 16];
  row(0) = g_coreType; row(1) = block_idx; row(2) = GetSubBlockIdx();
  row(3) = GetSubBlockNum(); row(4) = GetBlockNum();
}
KERNEL(on_vector) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); report<0>(data); }
KERNEL(on_cube) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY); report<0>(data); }
KERNEL(on_1_1) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1); report<1>(data); }
KERNEL(on_1_2) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2); report<1>(data); }

__aicore__ inline void flush() {
  DataCacheCleanAndInvalid<int32_t, CacheLine::ENTIRE_DATA_CACHE>(global(nullptr));
}

// Every value moves one core along in each step, so a barrier that lets a core through early shows.
KERNEL(rotate) {
  auto gm = global(data);
  const int cores = GetBlockNum(), self = GetBlockIdx();
  const auto meet = [&] {
    flush();
    if (n == 0) SyncAll();  // too many blocks
    if (n == 1) SyncAll(gm[4096], local());
    if (n == 2) { CrossCoreSetFlag<0, PIPE_MTE3>(2); CrossCoreWaitFlag(2); }
  };
  for (int step = 0; step < 5; ++step) {
    const int value = gm.GetValue((self + 1) % cores * 16);
    meet();
    gm.SetValue(self * 16, value);
    meet();
  }
}

// Each core adds to its right neighbour's running sum, from the last core to the first.
KERNEL(chain) {
  auto gm = global(data);
  const int self = GetBlockIdx(), last = GetBlockNum() - 1;
  if (self != last) {
    if (n == 0) IBWait(gm[4096], local(), self + 1, 1);
    if (n == 1) while (gm.GetValue((self + 1) * 16 + 1) != 1) flush();
    if (n == 2) do {
      DataCopy(local(), gm[(self + 1) * 16], 8); PipeBarrier<PIPE_ALL>();
    } while (local()(1) != 1);
    if (n == 3) while (((volatile __gm__ int32_t*)data)[(self + 1) * 16 + 1] != 1) flush();
    gm(self * 16) += gm((self + 1) * 16);
  }
  flush();
  gm.SetValue(self * 16 + 1, 1);
  flush();
  if (n == 0 && self != 0) IBSet(gm[4096], local(), self, 1);
}

// The cube core hands a number to its two vector cores, and sums what they give back.
KERNEL(ping_pong) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  auto gm = global(data)[block_idx * 64];
  for (uint32_t step = 0; step < n; ++step) {
    if ASCEND_IS_AIC {
      CrossCoreSetFlag<2, PIPE_FIX>(0);
      CrossCoreWaitFlag(1);
      gm(0) = gm(16) + gm(32);
      flush();
    }
    if ASCEND_IS_AIV {
      CrossCoreWaitFlag(0);
      gm(16 + 16 * GetSubBlockIdx()) = gm(0) + GetSubBlockIdx();
      flush();
      CrossCoreSetFlag<1, PIPE_MTE3>(4);
      CrossCoreWaitFlag(4);
      if (GetSubBlockIdx() == 0) gm(48) = gm(32);
      flush();
      CrossCoreSetFlag<2, PIPE_MTE3>(1);
    }
  }
  SyncAll<false>();
  if ASCEND_IS_AIV { if (GetBlockIdx() == 0) gm(49) = gm((GetBlockNum() - 1) * 64); }
}
"""


def run(name, blocks, data, n=0):
    assert not build(SOURCE)[name].launch(blocks, data, n).findings
    return data


def test_a_waiting_pipe_holds_its_work_until_the_flag_is_set():
    data = run("wait_before_set", 1, np.arange(17, dtype=np.int32))
    assert data.tolist() == [*range(8), *range(8), 7]


def test_event_ids_are_held_from_alloc_to_release():
    assert run("event_ids", 1, np.full(6, -1, np.int32)).tolist() == [0, 1, 2, 2, 0, 0]


@pytest.mark.parametrize(
    ("n", "kind", "mark"),
    [
        (0, "deadlock", "// never set"),
        (1, "deadlock", "// scalar waits"),
        (2, "deadlock", "// cycle"),
        (3, "sync", "// id 8"),
        (4, "sync", "// scalar barrier"),
        (5, "deadlock", "// one is missing"),
        (6, "deadlock", "// no sender"),
        (7, "deadlock", "// no IBSet"),
        (8, "parameter", "// flag 16"),
    ],
)
def test_a_fault_names_its_line(n, kind, mark):
    finding = failure(build(SOURCE)["faults"], 4, np.zeros(64, np.int32), n)
    assert (finding.kind, finding.locations[0].line) == (kind, line_of(SOURCE, mark))


@pytest.mark.parametrize("blocks", [1, 5, 101])
@pytest.mark.parametrize(
    ("name", "cubes", "vectors"), [("on_vector", 0, 1), ("on_cube", 1, 0), ("on_1_1", 1, 1), ("on_1_2", 1, 2)]
)
def test_each_core_knows_its_place(name, cubes, vectors, blocks):
    expected = [[1, block, 0, 1, blocks] for block in range(blocks * cubes)]
    expected += [[2, block, sub, vectors, blocks] for block in range(blocks) for sub in range(vectors)]
    data = run(name, blocks, np.zeros((len(expected), 16), np.int32))
    assert data[:, :5].tolist() == expected


@pytest.mark.parametrize("how", [0, 1, 2], ids=["hard", "soft", "flag"])
@pytest.mark.parametrize("blocks", [1, 7, 48])
def test_a_barrier_holds_every_core(blocks, how):
    data = np.zeros((512, 16), np.int32)
    data[:blocks, 0] = start = np.random.default_rng(0).integers(1000, size=blocks)
    assert run("rotate", blocks, data, how)[:blocks, 0].tolist() == np.roll(start, -5).tolist()


def test_more_blocks_than_cores_cannot_meet():
    finding = failure(build(SOURCE)["rotate"], 49, np.zeros((512, 16), np.int32), 0)
    assert (finding.kind, finding.locations[0].line) == ("deadlock", line_of(SOURCE, "// too many blocks"))
    assert "only 48" in finding.message


@pytest.mark.parametrize("how", [0, 1, 2, 3], ids=["IBWait", "GetValue", "DataCopy", "pointer"])
def test_a_core_can_wait_for_a_later_one(how):
    data = np.zeros((512, 16), np.int32)
    data[:12, 0] = start = np.random.default_rng(1).integers(1000, size=12)
    assert run("chain", 12, data, how)[:12, 0].tolist() == np.cumsum(start[::-1])[::-1].tolist()


def test_cube_and_vector_cores_take_turns():
    data = np.zeros((24, 64), np.int32)
    data[:, 0] = start = np.arange(24)
    run("ping_pong", 24, data, 10)
    assert data[:, 0].tolist() == ((start + 1) * 2**10 - 1).tolist()
    assert data[:, 48].tolist() == ((start + 1) * 2**9).tolist()
    assert data[0, 49] == data[23, 0]
