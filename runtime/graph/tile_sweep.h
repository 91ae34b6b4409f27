// Runs a chain of stencils on the CPU, tile by tile. Each member's own code runs on the tile and
// its halo, and what passes between the members stays in a thread's cache.
#pragma once

#include "graph/parts.h"
#include "graph/wiring.h"

namespace brook::runtime::graph {

/// As `Executor::repeatsOf`.
std::optional<double> repeatsInSweepOf(const passes::StencilChain& chain);
/// Gives false, and runs nothing, if there is no room.
bool sweepTiles(const Group& group, Device& device, Reservations& reservations);

} // namespace brook::runtime::graph
