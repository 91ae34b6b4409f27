// Joins a chain of stencils into one kernel, whose groups each compute a tile and its halo.
//
// Note: tiles on a GPU
// A thread keeps a short column of the tile's positions in registers, through all the stages. What
// it needs of other threads comes through shared memory.
//
// 1. Every stage runs on the whole tile. Near the tile's edge it reads values that mean nothing,
//    and that spreads inwards by each stage's reach. The halo is so wide that none is stored.
// 2. A place beyond the stream's border holds the value that a gather would find there. So a
//    neighbour is a fixed distance away, and costs no clamp. Where the stages wrap around, such a
//    place simply runs as the position at the other end. Where they clamp, it copies the border's
//    value after each stage.
#pragma once

#include "passes/tile_shape.h"

namespace brook::passes {

/// Each stream in `parameters` is a gather array or a scatter array. The kernel runs on a line of
/// positions, with one group for each tile.
ir::Kernel fuseTiles(const StencilChain& chain, const TileShape& shape,
                     std::vector<ir::Parameter> parameters);

} // namespace brook::passes
