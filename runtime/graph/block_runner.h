// Runs a pass with no compiler: all its kernels on one small block of positions, then on the next,
// with temporaries that stay in the cache.
#pragma once

#include "graph/pass.h"

namespace brook::runtime::fusion {

/// For a device whose code is CpuCode.
std::unique_ptr<Runner> makeBlockRunner(Device& device);

} // namespace brook::runtime::fusion
