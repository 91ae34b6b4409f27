// Which cores the program may use, and how many threads it wants on them.
#pragma once

#include <array>
#include <sched.h>

namespace brook::runtime {

struct CoreSet {
    std::array<cpu_set_t, 8> mask{}; ///< One cpu_set_t has only 1,024 cores.

    /// The affinity mask of the main thread, since any other may have been pinned to one core.
    static CoreSet ofProcess();
    int count() const { return CPU_COUNT_S(sizeof mask, mask.data()); }
};

/// The most threads that run one launch, the caller included: OMP_NUM_THREADS, or else one for each
/// core. It never changes.
int threadCount();

} // namespace brook::runtime
