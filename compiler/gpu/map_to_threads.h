// Maps a kernel onto GPU threads. CUDA and OpenCL get the same code.
#pragma once

#include "gpu/grid_plan.h"

namespace brook::gpu {

mapping::Entry mapToThreads(const GridPlanner& planner, mapping::Variant variant);
std::string sourceOf(const GridPlanner& planner, mapping::Variant variant);

/// Every variant of each of these simplified kernels.
std::string sourceOf(std::span<const ir::Kernel> kernels, const Target& target);

} // namespace brook::gpu
