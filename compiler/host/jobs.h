// Runs independent jobs on all the cores that the process may use.
#pragma once

#include <functional>
#include <span>
#include <vector>

namespace brook::host {

struct Job {
    size_t cost = 0; ///< A guess. The dearest jobs start first, so that none is left for last.
    std::function<void()> run;
};

/// Returns when all have ended. If some throw, the exception of the first in the list is rethrown.
void runJobs(std::span<const Job> jobs);

/// Items from `begin` up to `end`, which are compiled together.
struct Batch {
    size_t begin = 0;
    size_t end = 0;
    size_t size = 0;
};

/// Joins neighbouring items until their sizes reach `enough`, which spreads a compiler's start-up
/// time over several. The batches do not depend on the number of cores, so neither does the output.
std::vector<Batch> batchesOf(std::span<const size_t> sizes, size_t enough);

} // namespace brook::host
