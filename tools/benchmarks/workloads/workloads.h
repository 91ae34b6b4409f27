// Whole small programs, each beside the same loops in plain CUDA or OpenMP.
#pragma once

#include "contest.h"

namespace bench {

std::vector<Row> workloadRows(const PeerMemory& memory);
/// Adds the programs that fuse stencils or reductions to `rows`.
std::vector<Row> withChainRows(std::vector<Row> rows, const PeerMemory& memory);

} // namespace bench
