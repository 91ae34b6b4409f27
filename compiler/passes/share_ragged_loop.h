// Spreads a ragged loop over a group. In each round the members load and compute a stretch of the
// counter's values together, whichever position those belong to. Each member then runs the rest of
// its own iterations in order, so a sum keeps its bits.
#pragma once

#include "analysis/ragged_loops.h"

namespace brook::passes {

/// One warp, whose barriers cost next to nothing.
constexpr int raggedGroupSize = 32;

/// Gives the body of a group's kernel. A member computes up to `words` 32-bit words in a round.
ir::Function shareRaggedLoop(const ir::Function& body, const analysis::RaggedLoop& loop, int words);

} // namespace brook::passes
