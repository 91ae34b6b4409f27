#pragma once

#include "codegen/common/binder.h"

namespace brook::gpu {

/// Each of the kernel's groups is a group of threads.
void emitGroup(codegen::Binder& binder);

} // namespace brook::gpu
