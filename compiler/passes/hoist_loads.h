// Moves the gathers that a loop does not change in front of it. A device's compiler cannot do that
// for one under a condition, as in `while (i < n && j < ends[row])`, since only Brook knows that a
// gather is safe anywhere.
#pragma once

#include "ir/ir.h"

namespace brook::passes {

/// Takes a simplified body in which nothing is proven yet, and changes only innermost loops.
ir::Function hoistLoads(const ir::Function& body);

} // namespace brook::passes
