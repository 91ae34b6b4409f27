// Maps a kernel onto GPU threads. CUDA and OpenCL get the same code.
#pragma once

#include "gpu/target.h"
#include "mapping/binder.h"

#include <span>

namespace brook::gpu {

/// Each of these takes a simplified kernel.
mapping::Entry mapToThreads(const ir::Kernel& kernel, mapping::Variant variant,
                            const Target& target);
std::string sourceOf(const ir::Kernel& kernel, mapping::Variant variant, const Target& target);
/// Every variant of every kernel.
std::string sourceOf(std::span<const ir::Kernel> kernels, const Target& target);

} // namespace brook::gpu
