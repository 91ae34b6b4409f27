#pragma once

#include "codegen/cpu/lane_tiling.h"

namespace brook::cpu {

/// Runs the block of positions with this i64 number, a few rows at a time. The rows share their
/// loads, and go through loops together.
void emitBlockOfTiles(codegen::Binder& binder, const codegen::LaneTiling& tiling, ir::Value number);

} // namespace brook::cpu
