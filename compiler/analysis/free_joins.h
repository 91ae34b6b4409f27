// Finds the reductions whose result is the same for any order of joins.
#pragma once

#include "ir/ir.h"

namespace brook::analysis {

/// The operator that joins each field of the result, if all are `min`, `max` or exact arithmetic on
/// integers. Otherwise it is empty. Takes a simplified reduction.
std::vector<ir::Op> freeJoinsOf(const ir::Kernel& reduction);

} // namespace brook::analysis
