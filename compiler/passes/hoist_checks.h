// Tests a ragged loop's whole range once. Where that lies inside the arrays, a second copy of the
// loop runs, whose gathers at the counter have no clamp.
#pragma once

#include "analysis/ragged_loops.h"

namespace brook::passes {

ir::Function hoistChecks(const ir::Function& body, const analysis::RaggedLoop& loop);

} // namespace brook::passes
