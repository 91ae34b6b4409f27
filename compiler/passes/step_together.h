// Interchanges the loop over positions with the kernel's loops that go down columns. A barrier in
// each of those makes a group of positions finish one row before any starts on the next.
#pragma once

#include "ir/ir.h"

#include <set>

namespace brook::passes {

/// Whether there are such loops, and all positions take the same iterations of them. `loops` are
/// their labels, from analysis/row_accesses.h.
bool canStepTogether(const ir::Kernel& kernel, const std::set<int>& loops);
ir::Function stepTogether(ir::Function body, const std::set<int>& loops);

} // namespace brook::passes
