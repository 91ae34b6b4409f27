// How much stack a kernel's CPU code may use.
#pragma once

#include "mapping/task_plan.h"

namespace brook::runtime {

/// An upper bound for every variant. Pages that are never touched cost nothing, so it is generous.
size_t stackBytesOf(const ir::Kernel& kernel, const mapping::TaskPlanner& planner, bool isVector);

} // namespace brook::runtime
