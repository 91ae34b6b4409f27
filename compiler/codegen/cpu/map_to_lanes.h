// Maps a kernel onto vector lanes, of any count. With one lane, it is the reference back end.
//
// An item of General or Narrow is one position, one of Tiles is a block of positions, and one of
// Grouped is one group. An item of ReduceRuns is one chunk of one result, with the lanes along the
// input's rows. An item of ReduceBlocks or Merge is one chunk of several neighbouring results, one
// to a lane. The partial values of one chunk lie one after another.
#pragma once

#include "codegen/cpu/task_plan.h"

namespace brook::cpu {

/// For vector code: simplified, and with all the planner's choices.
codegen::Entry mapToLanes(const ir::Kernel& kernel, const codegen::TaskPlanner& planner,
                          codegen::Variant variant);

/// For scalar code, as plainly as can be. The kernel need not be simplified.
codegen::Entry mapToOneLane(const ir::Kernel& kernel, const codegen::TaskPlanner& planner,
                            codegen::Variant variant);

} // namespace brook::cpu
