#pragma once

#include "mapping/binder.h"

namespace brook::gpu {

/// Each of the kernel's groups is a group of threads.
void emitGroup(mapping::Binder& binder);

} // namespace brook::gpu
