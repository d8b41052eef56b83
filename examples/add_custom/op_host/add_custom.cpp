// z = x + y, for two tensors of one shape: the definition, shape inference and tiling.
#include "add_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

constexpr uint32_t kTileBytes = 16 * 1024;
constexpr uint32_t kLineBytes = 512;  // cores start on whole lines of global memory

uint64_t DivideUp(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }

ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  if (shape != context->GetInputShape(1)->GetStorageShape()) return ge::GRAPH_FAILED;
  const uint64_t length = shape.GetShapeSize();
  if (length > UINT32_MAX) return ge::GRAPH_FAILED;
  const uint32_t elementBytes = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
  const uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();

  const uint64_t perLine = kLineBytes / elementBytes;
  const uint64_t lines = length == 0 ? 1 : DivideUp(length, perLine);
  const uint64_t linesPerCore = DivideUp(lines, cores);
  context->SetBlockDim(DivideUp(lines, linesPerCore));

  optiling::AddTiling tiling;
  tiling.set_length(length);
  tiling.set_perTile(kTileBytes / elementBytes);
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
  return context->SetOutputDataType(0, context->GetInputDataType(0));
}

}  // namespace

namespace ops {

class AddCustom : public OpDef {
 public:
  explicit AddCustom(const char* name) : OpDef(name) {
    for (const char* input : {"x", "y"}) Describe(Input(input));
    Describe(Output("z"));
    SetInferShape(::InferShape).SetInferDataType(::InferDataType);
    AICore().SetTiling(Tile).AddConfig("ascend910b").AddConfig("ascend910_93");
  }

 private:
  static void Describe(OpParamDef& tensor) {
    tensor.ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_INT32})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND});
  }
};

OP_ADD(AddCustom);

}  // namespace ops
