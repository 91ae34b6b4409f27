// Runs a chain of stencils on the CPU, tile by tile. Each member's own code runs on the tile and
// its halo, and what passes between the members stays in a thread's cache.
#pragma once

#include "graph/wiring.h"

#include <mutex>

namespace brook::runtime::graph {

/// Address space whose pages take memory only once they are written. It is kept between sweeps.
class Reservations {
public:
    using Reservation = std::shared_ptr<char>;

    /// Null if the system refuses. No other caller has it while the result lives.
    Reservation take(size_t bytes);

private:
    std::mutex mutex_;
    Reservation kept_;
    size_t keptBytes_ = 0;
};

/// As `Executor::repeatsOf`.
std::optional<double> repeatsInSweepOf(const passes::StencilChain& chain);
/// Gives false, and runs nothing, if there is no room.
bool sweepTiles(const Group& group, Device& device, Reservations& reservations);

} // namespace brook::runtime::graph
