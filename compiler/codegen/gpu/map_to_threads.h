// Maps a kernel onto GPU threads. CUDA and OpenCL get the same code.
#pragma once

#include "codegen/gpu/grid_plan.h"

namespace brook::gpu {

codegen::Entry mapToThreads(const GridPlanner& planner, codegen::Variant variant);
std::string sourceOf(const GridPlanner& planner, codegen::Variant variant);

/// Every variant of each of these simplified kernels.
std::string sourceOf(std::span<const ir::Kernel> kernels, const Target& target);

} // namespace brook::gpu
