// Maps a kernel onto GPU threads. CUDA and OpenCL get the same code.
#pragma once

#include "codegen/gpu/schedules.h"

namespace brook::gpu {

codegen::Entry mapToThreads(const Schedules& schedules, codegen::Variant variant);

} // namespace brook::gpu
