#pragma once

#include "mapping/lane_tiling.h"

namespace brook::simd {

/// Runs the block of positions with this i64 number, a few rows at a time. The rows share their
/// loads, and go through loops together.
void emitBlockOfTiles(mapping::Binder& binder, const mapping::LaneTiling& tiling, ir::Value number);

} // namespace brook::simd
