// aclTensorDesc and aclDataBuffer.
#include <algorithm>
#include <functional>

#include "acl/acl.h"
#include "acl/aclnn/values.h"
#include "acl/handles.h"

using namespace ascendsim::acl;

namespace {

constexpr int64_t kUnknownRank = -2;

struct TensorDescription {
  aclDataType dtype;
  aclFormat format;
  Dims shape;
  std::string name;

  uint64_t known_elements() const {
    return std::ranges::any_of(shape, [](int64_t dim) { return dim < 0; }) ? 0 : element_count(shape);
  }
};

struct Buffer {
  void* data;
  size_t size;
};

template <class Object>
std::shared_ptr<Object> find(const void* handle) {
  const char* name = std::is_same_v<Object, Buffer> ? "dataBuffer" : "desc";
  return handles<Object>().get(const_cast<void*>(handle), name, ACL_ERROR_INVALID_PARAM);
}

// For the functions that return a value instead of a code.
template <class Object, class Result, class Read>
Result read_or(Result otherwise, const char* function, const void* handle, const Read& read) {
  api_call(function, [&] { otherwise = std::invoke(read, *find<Object>(handle)); });
  return otherwise;
}

int64_t dimension(const TensorDescription& description, size_t index) {
  if (index >= description.shape.size())
    refuse(ACL_ERROR_INVALID_PARAM, "index is %zu, but the shape is %s", index,
           to_text(description.shape).c_str());
  return description.shape[index];
}

}  // namespace

aclTensorDesc* aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t* dims, aclFormat format) {
  void* handle = nullptr;
  api_call(__func__, [&] {
    if (numDims < 0) refuse(ACL_ERROR_INVALID_PARAM, "numDims is %d", numDims);
    const auto shape = required(dims, numDims, "dims");
    handle = handles<TensorDescription>().add(std::make_shared<TensorDescription>(
        TensorDescription{dataType, format, Dims(shape.begin(), shape.end())}));
  });
  return static_cast<aclTensorDesc*>(handle);
}

void aclDestroyTensorDesc(const aclTensorDesc* desc) {
  if (desc == nullptr) return;
  api_call(__func__, [&] { handles<TensorDescription>().take(const_cast<aclTensorDesc*>(desc), "desc"); });
}

aclDataType aclGetTensorDescType(const aclTensorDesc* desc) {
  return read_or<TensorDescription>(ACL_DT_UNDEFINED, __func__, desc, &TensorDescription::dtype);
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) {
  return read_or<TensorDescription>(ACL_FORMAT_UNDEFINED, __func__, desc, &TensorDescription::format);
}

size_t aclGetTensorDescSize(const aclTensorDesc* desc) {
  return read_or<TensorDescription>(size_t{0}, __func__, desc, [](const TensorDescription& it) {
    return bytes_of(it.dtype, it.known_elements());
  });
}

size_t aclGetTensorDescElementCount(const aclTensorDesc* desc) {
  return read_or<TensorDescription>(size_t{0}, __func__, desc, &TensorDescription::known_elements);
}

size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) {
  return read_or<TensorDescription>(size_t{0}, __func__, desc, [](const TensorDescription& it) {
    return it.shape == Dims{kUnknownRank} ? ACL_UNKNOWN_RANK : it.shape.size();
  });
}

int64_t aclGetTensorDescDim(const aclTensorDesc* desc, size_t index) {
  return read_or<TensorDescription>(int64_t{-1}, __func__, desc,
                                    [&](const TensorDescription& it) { return dimension(it, index); });
}

aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize) {
  return api_call(__func__,
                  [&] { *required(dimSize, "dimSize") = dimension(*find<TensorDescription>(desc), index); });
}

void aclSetTensorDescName(aclTensorDesc* desc, const char* name) {
  api_call(__func__, [&] { find<TensorDescription>(desc)->name = required(name, "name"); });
}

const char* aclGetTensorDescName(aclTensorDesc* desc) {
  return read_or<TensorDescription>("", __func__, desc,
                                    [](const TensorDescription& it) { return it.name.c_str(); });
}

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) {
  void* handle = nullptr;
  api_call(__func__, [&] { handle = handles<Buffer>().add(std::make_shared<Buffer>(Buffer{data, size})); });
  return static_cast<aclDataBuffer*>(handle);
}

aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer) {
  return api_call(__func__, [&] {
    handles<Buffer>().take(const_cast<aclDataBuffer*>(dataBuffer), "dataBuffer", ACL_ERROR_INVALID_PARAM);
  });
}

aclError aclUpdateDataBuffer(aclDataBuffer* dataBuffer, void* data, size_t size) {
  return api_call(__func__, [&] { *find<Buffer>(dataBuffer) = {data, size}; });
}

void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer) {
  return read_or<Buffer, void*>(nullptr, __func__, dataBuffer, &Buffer::data);
}

uint32_t aclGetDataBufferSize(const aclDataBuffer* dataBuffer) {
  return read_or<Buffer>(uint32_t{0}, __func__, dataBuffer, &Buffer::size);
}

size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer) {
  return read_or<Buffer>(size_t{0}, __func__, dataBuffer, &Buffer::size);
}
