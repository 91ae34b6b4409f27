// How much stack a kernel's CPU code may use.
#pragma once

#include "codegen/cpu/task_plan.h"

namespace brook::runtime {

/// An upper bound for every variant. Pages that are never touched cost nothing, so it is generous.
size_t stackBytesOf(const ir::Kernel& kernel, const codegen::TaskPlanner& planner, bool isVector);

} // namespace brook::runtime
