// Makes a kernel accumulate into its group's own copy of each small array, in shared memory, where
// atomics are many times as fast.
#pragma once

#include "analysis/accumulators.h"

#include <span>

namespace brook::passes {

/// How many elements an array may have, for all the accumulators' copies to fit shared memory.
int privateCapacityOf(const ir::Kernel& kernel,
                      std::span<const analysis::Accumulator> accumulators);

/// Gives three parts, with a barrier between each two: one that empties the copies, the kernel's
/// body, and one that joins the copies to the arrays. A mapping runs the middle one at many
/// positions. In all three, `member` is the number of a thread among `threads`.
ir::Function privatize(const ir::Kernel& kernel,
                       std::span<const analysis::Accumulator> accumulators, int threads);

} // namespace brook::passes
