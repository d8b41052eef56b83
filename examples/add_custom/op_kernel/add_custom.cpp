// z = x + y. Each core takes a run of elements, a tile at a time; the last tile may have any length.
#include "kernel_operator.h"

using namespace AscendC;

template <class T>
class AddKernel {
 public:
  __aicore__ inline AddKernel(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t perTile) {
    x_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    y_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    z_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(z));
    pipe_.InitBuffer(xQueue_, 2, perTile * sizeof(T));
    pipe_.InitBuffer(yQueue_, 2, perTile * sizeof(T));
    pipe_.InitBuffer(zQueue_, 2, perTile * sizeof(T));
  }

  __aicore__ inline void AddTile(uint64_t start, uint32_t count) {
    const DataCopyExtParams exactly{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    CopyIn(xQueue_, x_[start], exactly);
    CopyIn(yQueue_, y_[start], exactly);

    LocalTensor<T> x = xQueue_.DeQue<T>();
    LocalTensor<T> y = yQueue_.DeQue<T>();
    LocalTensor<T> z = zQueue_.AllocTensor<T>();
    Add(z, x, y, count);
    zQueue_.EnQue(z);
    xQueue_.FreeTensor(x);
    yQueue_.FreeTensor(y);

    z = zQueue_.DeQue<T>();
    DataCopyPad(z_[start], z, exactly);
    zQueue_.FreeTensor(z);
  }

 private:
  using InputQueue = TQue<TPosition::VECIN, 1>;

  __aicore__ inline void CopyIn(InputQueue& queue, const GlobalTensor<T>& source,
                                const DataCopyExtParams& extent) {
    LocalTensor<T> tile = queue.AllocTensor<T>();
    DataCopyPad(tile, source, extent, DataCopyPadExtParams<T>{false, 0, 0, 0});
    queue.EnQue(tile);
  }

  TPipe pipe_;
  InputQueue xQueue_, yQueue_;
  TQue<TPosition::VECOUT, 1> zQueue_;
  GlobalTensor<T> x_, y_, z_;
};

extern "C" __global__ __aicore__ void add_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace,
                                                 GM_ADDR tiling) {
  GET_TILING_DATA(plan, tiling);
  AddKernel<DTYPE_X> kernel(x, y, z, plan.perTile);
  const uint64_t perLine = 512 / sizeof(DTYPE_X);  // cores start on whole lines of global memory
  const uint64_t perCore = (plan.length + GetBlockNum() * perLine - 1) / (GetBlockNum() * perLine) * perLine;
  const uint64_t begin = GetBlockIdx() * perCore;
  const uint64_t end = begin + perCore < plan.length ? begin + perCore : plan.length;
  for (uint64_t start = begin; start < end; start += plan.perTile) {
    kernel.AddTile(start, end - start < plan.perTile ? end - start : plan.perTile);
  }
}
