// What the host tells the kernel. The build generates the kernel's own struct from this.
#pragma once
#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(AddTiling)
TILING_DATA_FIELD_DEF(uint32_t, length);   // elements in all
TILING_DATA_FIELD_DEF(uint32_t, perTile);  // elements in one buffer
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(AddCustom, AddTiling)

}  // namespace optiling
