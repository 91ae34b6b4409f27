// Whole small programs, each beside the same loops in plain CUDA or OpenMP.
#pragma once

#include "contest.h"

namespace bench {

std::vector<Row> workloadRows(const PeerMemory& memory);

} // namespace bench
