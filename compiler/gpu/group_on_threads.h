#pragma once

#include "mapping/binder.h"

namespace brook::gpu {

/// Writes out a group's short loops, so that its local arrays can stay in registers.
ir::Kernel unrolledForThreads(ir::Kernel kernel);

/// Each of the kernel's groups is a group of threads.
void emitGroup(mapping::Binder& binder);

} // namespace brook::gpu
