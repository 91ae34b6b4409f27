// In `for (k = max(0, x - radius); k <= x + radius; k++)`, neighbouring lanes load neighbouring
// elements, but a variable hides that. This computes such a counter from its start and from the
// steps taken, which all lanes share, so that its loads become vector loads.
#pragma once

#include "ir/ir.h"

namespace brook::passes {

/// Takes a simplified entry point for vector lanes.
ir::Function slideLoops(const ir::Function& entry);

} // namespace brook::passes
