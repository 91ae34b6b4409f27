// What the CPU's sweeps of tiles and of bands share. In both, one thread runs all the members on
// one part of the positions, and keeps what passes between them in its own scratch memory.
#pragma once

#include "graph/group.h"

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

/// Half of a core's second cache.
int64_t scratchBytesOfCore();

/// Shares the parts among the threads, as one launch. `schedule` is for the profile.
void runParts(const Group& group, Device& device, const char* schedule, int64_t count,
              const std::function<void(int64_t part, int thread)>& runPart);

/// Runs a map, or all the stages of a reduction. `staysInCache` is as in `codegen::Work`.
void runOnThisThread(ArgumentBlock& block, bool staysInCache);

} // namespace brook::runtime::graph
