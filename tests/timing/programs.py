"""A program whose launches are those of the manual's mstx example, and which its argument varies."""

PROGRAM = """\
#include <cstdlib>
#include <string>
#include <thread>
#include "host.h"
#include "kernel_operator.h"
#include "mstx/ms_tools_ext.h"
using namespace AscendC;

// Adds 1 to the block's own 1024 values in each tile.
__aicore__ inline void Work(GM_ADDR x, uint32_t tiles, uint32_t buffers = 2) {
  GlobalTensor<float> global;
  global.SetGlobalBuffer((__gm__ float*)x + GetBlockIdx() * 1024);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> in;
  TQue<TPosition::VECOUT, 1> out;
  pipe.InitBuffer(in, buffers, 4096);
  pipe.InitBuffer(out, buffers, 4096);
  for (uint32_t i = 0; i < tiles; ++i) {
    LocalTensor<float> a = in.AllocTensor<float>(), b = out.AllocTensor<float>();
    DataCopy(a, global, 1024);  // <b>in</b>
    in.EnQue(a);
    a = in.DeQue<float>();
    Adds(b, a, 1.0f, 1024);
    out.EnQue(b);
    in.FreeTensor(a);
    b = out.DeQue<float>();
    if (i + 1 == tiles) DataCopy(global, b, 1024);
    out.FreeTensor(b);
  }
}
__global__ __aicore__ void add_k(GM_ADDR x, uint32_t tiles, uint32_t buffers) { Work(x, tiles, buffers); }
__global__ __aicore__ void sub_k(GM_ADDR x) { Work(x, 2); }
__global__ __aicore__ void mul_k(GM_ADDR x) { Work(x, 3); }
__global__ __aicore__ void div_k(GM_ADDR x) { Work(x, 4); }
__global__ __aicore__ void abs_k(GM_ADDR x) { Work(x, 5); }
__global__ __aicore__ void meet_k() { SyncAll(); }
__global__ __aicore__ void mix_k(GM_ADDR x) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  if ASCEND_IS_AIV { Work(x, 2); }
  const LocalTensor<half> a(TPosition::A2, 0, 1024), b(TPosition::B2, 0, 1024);
  Mmad(LocalTensor<float>(TPosition::CO1, 0, 1024), a, b, MmadParams(32, 32, 32, 0, false, true));
}

int main(int count, char** words) {
  const std::string mode = count > 1 ? words[1] : "";
  Device device;
  uint8_t* x;
  aclrtMalloc((void**)&x, 4 * 4096, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(x, 4 * 4096, 0, 4 * 4096);
  if (mode == "add") {
    aclrtEvent start, end;
    aclrtCreateEvent(&start), aclrtCreateEvent(&end);
    aclrtRecordEvent(start, nullptr);
    add_k<<<4, nullptr, nullptr>>>(x, atoi(words[2]), atoi(words[3]));
    aclrtRecordEvent(end, nullptr);
    aclrtSynchronizeDevice();
    float values[4096], milliseconds;
    aclrtMemcpy(values, sizeof values, x, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtEventElapsedTime(&milliseconds, start, end);
    printf("%g %g %g %g %f\\n", values[0], values[1024], values[2048], values[3072], 1000 * milliseconds);
    return 0;
  }
  if (mode == "mix") mix_k<<<2, nullptr, nullptr>>>(x);
  if (mode == "meet") meet_k<<<4, nullptr, nullptr>>>();
  if (mode == "mix" || mode == "meet") return aclrtSynchronizeDevice() != 0;

  add_k<<<4, nullptr, nullptr>>>(x, 1, 2);
  const mstxRangeId first = mstxRangeStartA("range1", nullptr);
  sub_k<<<4, nullptr, nullptr>>>(x);
  if (mode == "crash") abort();
  if (mode == "thread") std::thread([x] { Device own; abs_k<<<4, nullptr, nullptr>>>(x); }).join();
  mul_k<<<4, nullptr, nullptr>>>(x);
  if (mode != "overlap") mstxRangeEnd(first);
  const mstxRangeId second = mstxRangeStartA("range2", nullptr);
  div_k<<<4, nullptr, nullptr>>>(x);
  if (mode == "overlap") mstxRangeEnd(first);
  const mstxRangeId third = mstxRangeStartA("range3", nullptr);
  abs_k<<<4, nullptr, nullptr>>>(x);
  mstxRangeEnd(third);
  add_k<<<4, nullptr, nullptr>>>(x, 1, 2);
  mstxRangeEnd(second);
  uint64_t tool = 1;
  mstxGetToolId(&tool);
  printf("ended: tool %lx, range %d\\n", tool, first != 0);
  return aclrtSynchronizeDevice();
}
"""
