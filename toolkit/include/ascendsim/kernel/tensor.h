// LocalTensor and GlobalTensor.
#pragma once
#include "ascendsim/abi/core.h"
#include "ascendsim/abi/debug.h"
#include "ascendsim/kernel/layout.h"
#include "ascendsim/kernel/site.h"
#include "ascendsim/kernel/types.h"

namespace ascendsim {

// What `a + b` on whole tensors gives: the instruction runs when it is assigned to a tensor, which
// calls `operation(destination)`.
template <class Operation>
struct TensorExpression {
  Operation operation;
};

// Copies bytes that the machine has been told of, where the hooks for raw pointers do not see it.
template <size_t kBytes>
#ifdef ASCENDSIM_INSTRUMENTED
__attribute__((noinline, no_sanitize("thread")))
#else
ASCENDSIM_INLINE
#endif
void copy_unseen(void* to, const void* from) {
  __builtin_memcpy(to, from, kBytes);
}

// Scalar loads and stores of one element, given a way to reach its bytes.
template <class T, class Reach>
ASCENDSIM_INLINE T load_element(uint64_t index, Reach reach) {
  T value;
  copy_unseen<sizeof(T)>(&value, reach(abi::ScalarUse::Read));
  if constexpr (kSame<T, int4b_t>) value = int4b_t(value.bits >> (index % 2 * 4));
  return value;
}

template <class T, class Reach>
ASCENDSIM_INLINE void store_element(uint64_t index, T value, Reach reach) {
  void* bytes = reach(abi::ScalarUse::Write);
  if constexpr (kSame<T, int4b_t>) {
    const unsigned shift = index % 2 * 4;
    uint8_t pair = 0;
    copy_unseen<1>(&pair, bytes);
    value.bits = (pair & ~(0xfU << shift)) | value.bits << shift;
  }
  copy_unseen<sizeof(T)>(bytes, &value);
}

template <class T>
constexpr uint64_t bytes_of(uint64_t elements) {
  return kSame<T, int4b_t> ? elements / 2 : elements * sizeof(T);
}

}  // namespace ascendsim

namespace AscendC {

using TTagType = int32_t;

template <class T>
class LocalTensor : public ascendsim::ShapeHolder<T> {
  using Site = ascendsim::Site;
  template <class>
  friend class LocalTensor;

 public:
  using PrimType = PrimT<T>;

  LocalTensor() = default;

  LocalTensor(TPosition position, uint32_t address, uint32_t size, Site site = Site::here())
      : address_(address),
        length_(ascendsim::bytes_of<PrimType>(size)),
        space_(ascendsim::space_of(position)),
        position_(position) {
    const ascendsim::abi::Placement record{site.header<ascendsim::abi::Placement>(), address,
                                           ascendsim::bytes_of<PrimType>(size), space_,
                                           ascendsim::dtype_of<PrimType>()};
    buffer_ = ascendsim_place_tensor(&record);
  }

  template <class Trait = T, TPosition position = Trait::tPos>
  explicit LocalTensor(uint32_t address, Site site = Site::here())
      : LocalTensor(position, address, Trait().GetLayout().GetSize(), site) {}

  // A view of a buffer that the machine handed out.
  ASCENDSIM_INLINE LocalTensor(const ascendsim::abi::Operand& buffer, TPosition position)
      : address_(buffer.address),
        length_(buffer.length),
        buffer_(buffer.tag),
        space_(buffer.space),
        position_(position) {}

  template <class Operation>
  const LocalTensor& operator=(const ascendsim::TensorExpression<Operation>& expression) const {
    expression.operation(*this);
    return *this;
  }

  ASCENDSIM_INLINE PrimType GetValue(uint32_t index, Site site = Site::here()) const {
    return ascendsim::load_element<PrimType>(index, [&](auto use) { return reach(index, use, site); });
  }

  template <class Value>
  ASCENDSIM_INLINE void SetValue(uint32_t index, const Value value, Site site = Site::here()) const {
    ascendsim::store_element(index, static_cast<PrimType>(value),
                             [&](auto use) { return reach(index, use, site); });
  }

  ASCENDSIM_INLINE PrimType& operator()(uint32_t index, Site site = Site::here()) const {
    return *static_cast<PrimType*>(reach(index, ascendsim::abi::ScalarUse::Reference, site));
  }

  ASCENDSIM_INLINE LocalTensor operator[](uint32_t offset) const {
    const auto bytes = static_cast<uint32_t>(ascendsim::bytes_of<PrimType>(offset));
    LocalTensor view = ReinterpretCast<T>();
    view.address_ += bytes;
    view.length_ = bytes < length_ ? length_ - bytes : 0;
    return view;
  }

  template <class Other>
  ASCENDSIM_INLINE LocalTensor<Other> ReinterpretCast() const {
    LocalTensor<Other> view(operand(), position_);
    view.user_tag_ = user_tag_;
    return view;
  }

  template <class Other>
  void SetAddrWithOffset(const LocalTensor<Other>& source, uint32_t offset) {
    *this = source[offset].template ReinterpretCast<T>();
  }

  uint32_t GetSize() const { return uint64_t{length_} * 8 / ascendsim::kBits<PrimType>; }
  void SetSize(uint32_t size) { length_ = ascendsim::bytes_of<PrimType>(size); }
  uint32_t GetLength() const { return length_; }
  void SetBufferLen(uint32_t bytes) { length_ = bytes; }
  int32_t GetPosition() const { return static_cast<int32_t>(position_); }
  void SetUserTag(TTagType tag) { *user_tag() = tag; }
  TTagType GetUserTag() const { return *const_cast<LocalTensor*>(this)->user_tag(); }

  // A host address, which a `__ubuf__` pointer may read and write. Its low 20 bits are the on-chip address.
#ifdef ASCENDC_CPU_DEBUG
  PrimType* GetPhyAddr(uint32_t offset = 0) const {
    return static_cast<PrimType*>(ascendsim_local_pointer((*this)[offset].operand()));
  }
#else
  uint64_t GetPhyAddr(uint32_t offset = 0) const {
    return reinterpret_cast<uint64_t>(ascendsim_local_pointer((*this)[offset].operand()));
  }
#endif

  void Print(uint32_t count = UINT32_MAX, Site site = Site::here()) const {
    const ascendsim::abi::Dump record{site.header<ascendsim::abi::Dump>(),
                                      operand(),
                                      0,
                                      count < GetSize() ? count : GetSize(),
                                      nullptr,
                                      0,
                                      true};
    ascendsim_dump(&record);
  }

  ASCENDSIM_INLINE ascendsim::abi::Operand operand() const {
    return {address_, length_, space_, ascendsim::dtype_of<PrimType>(), buffer_};
  }

 private:
  ASCENDSIM_INLINE void* reach(uint32_t index, ascendsim::abi::ScalarUse use, Site site) const {
    return ascendsim_scalar_element((*this)[index].operand(), sizeof(PrimType), use, site.file, site.line);
  }

  // A queue's buffer keeps its tag from EnQue to DeQue.
  TTagType* user_tag() {
    const bool in_queue = buffer_ != 0 && buffer_ < ascendsim::abi::kFirstPlacedTag;
    return in_queue ? ascendsim::abi::ascendsim_buffer_tag(buffer_) : &user_tag_;
  }

  uint32_t address_ = 0;
  uint32_t length_ = 0;
  uint16_t buffer_ = 0;
  ascendsim::abi::Space space_ = ascendsim::abi::Space::None;
  TPosition position_ = TPosition::MAX;
  TTagType user_tag_ = 0;
};

enum class CacheMode : uint8_t {
  CACHE_MODE_DISABLE,
  CACHE_MODE_NORMAL,
  CACHE_MODE_LAST,
  CACHE_MODE_PERSISTENT
};
enum CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

template <class T>
class GlobalTensor : public ascendsim::ShapeHolder<T> {
  using Site = ascendsim::Site;
  template <class>
  friend class GlobalTensor;

 public:
  using PrimType = PrimT<T>;

  ASCENDSIM_INLINE void SetGlobalBuffer(__gm__ PrimType* buffer, uint64_t size = 0) {
    address_ = reinterpret_cast<uint64_t>(buffer);
    size_ = size;
  }

  const __gm__ PrimType* GetPhyAddr() const { return GetPhyAddr(0); }
  __gm__ PrimType* GetPhyAddr(uint64_t offset) const {
    return reinterpret_cast<PrimType*>(address_ + ascendsim::bytes_of<PrimType>(offset));
  }

  ASCENDSIM_INLINE PrimType GetValue(uint64_t index, Site site = Site::here()) const {
    return ascendsim::load_element<PrimType>(index, [&](auto use) { return reach(index, use, site); });
  }

  ASCENDSIM_INLINE void SetValue(uint64_t index, PrimType value, Site site = Site::here()) const {
    ascendsim::store_element(index, value, [&](auto use) { return reach(index, use, site); });
  }

  ASCENDSIM_INLINE __gm__ PrimType& operator()(uint64_t index, Site site = Site::here()) const {
    return *static_cast<PrimType*>(reach(index, ascendsim::abi::ScalarUse::Reference, site));
  }

  ASCENDSIM_INLINE GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor view;
    view.address_ = address_ + ascendsim::bytes_of<PrimType>(offset);
    view.size_ = offset < size_ ? size_ - offset : 0;
    view.bypass_l2_ = bypass_l2_;
    return view;
  }

  template <class Other>
  GlobalTensor<Other> ReinterpretCast() const {
    GlobalTensor<Other> view;
    view.address_ = address_;
    view.size_ = size_ * ascendsim::kBits<PrimType> / ascendsim::kBits<PrimT<Other>>;
    view.bypass_l2_ = bypass_l2_;
    return view;
  }

  uint64_t GetSize() const { return size_; }

  template <CacheRwMode kUses = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode mode) {
    bypass_l2_ = mode == CacheMode::CACHE_MODE_DISABLE ? bypass_l2_ | kUses : bypass_l2_ & ~kUses;
  }

  ASCENDSIM_INLINE ascendsim::abi::Operand operand() const {
    return {address_, 0, ascendsim::abi::Space::GM, ascendsim::dtype_of<PrimType>(), bypass_l2_};
  }

 private:
  ASCENDSIM_INLINE void* reach(uint64_t index, ascendsim::abi::ScalarUse use, Site site) const {
    return ascendsim_scalar_global(address_ + ascendsim::bytes_of<PrimType>(index), sizeof(PrimType), use,
                                   site.file, site.line);
  }

  uint64_t address_ = 0;
  uint64_t size_ = 0;
  uint8_t bypass_l2_ = 0;  // abi::L2Bypass, whose bits are those of CacheRwMode
};

}  // namespace AscendC
