// Ends a tile with the first stage of a reduction.
#pragma once

#include "passes/tile_place.h"

namespace brook::passes {

/// Takes the contributions of a thread's cells to the chain's last stage, cell by cell. That
/// stage's target is a scatter array for `shape.partialCount` partial results.
void storePartials(ir::Builder& b, const TilePlace& place, const StencilChain& chain,
                   const TileShape& shape, std::span<const ir::Value> contributions);

} // namespace brook::passes
