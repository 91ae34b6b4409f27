#pragma once

#include "device/device.h"
#include "device/opencl/loader.h"

namespace brook::runtime::opencl {

inline cl_mem bufferOf(Memory memory) { return static_cast<cl_mem>(memory); }

/// Returns when it is done with the host's side.
void enqueueCopy(cl_command_queue queue, const Rows& to, const Rows& from, size_t rowBytes,
                 size_t rowCount);

} // namespace brook::runtime::opencl
