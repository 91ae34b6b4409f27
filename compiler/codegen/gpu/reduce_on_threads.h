#pragma once

#include "codegen/common/binder.h"
#include "codegen/gpu/target.h"

namespace brook::gpu {

/// Each thread combines a few neighbouring values, and the 2^threadBits threads of a chunk then
/// combine theirs through shared memory. A result's partial values lie one after another.
void emitReductionStage(codegen::Binder& binder, const module::GpuReduction& schedule,
                        const codegen::Traits& traits, const Target& target);

} // namespace brook::gpu
