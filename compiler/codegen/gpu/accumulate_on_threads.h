// The entry point of a GpuAccumulation.
#pragma once

#include "codegen/common/binder.h"

namespace brook::gpu {

/// The binder's kernel comes from `passes::privatize`.
void emitAccumulation(codegen::Binder& binder, const module::GpuAccumulation& schedule);

} // namespace brook::gpu
