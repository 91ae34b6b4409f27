// Maps a kernel onto vector lanes, of any count. With one lane, it is the reference back end.
//
// An item of General is one position, and one of Grouped is one group. An item of ReduceRuns is one
// chunk of one result, with the lanes along the input's rows. An item of ReduceBlocks or Merge is
// one chunk of several neighbouring results, one to a lane. The partial values of one chunk lie one
// after another.
#pragma once

#include "mapping/plan.h"

namespace brook::simd {

std::vector<mapping::Variant> variantsOf(const ir::Kernel& kernel);

mapping::Entry mapToLanes(const ir::Kernel& kernel, const mapping::Traits& traits,
                          mapping::Variant variant);

} // namespace brook::simd
