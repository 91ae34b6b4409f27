// Maps a kernel onto GPU threads. CUDA and OpenCL get the same code.
#pragma once

#include "codegen/gpu/grid_plan.h"

namespace brook::gpu {

codegen::Entry mapToThreads(const GridPlanner& planner, codegen::Variant variant);

} // namespace brook::gpu
