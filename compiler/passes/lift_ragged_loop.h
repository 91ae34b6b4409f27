// Moves a ragged loop out of the conditions around it, so that a group can share it. Every position
// then reaches the loop, and one that would not have runs no iteration.
#pragma once

#include "analysis/ragged_loops.h"

namespace brook::passes {

ir::Function liftRaggedLoop(const ir::Function& body, const analysis::RaggedLoop& loop);

} // namespace brook::passes
