#pragma once

#include "gpu/target.h"
#include "mapping/binder.h"

namespace brook::gpu {

/// Each thread combines a few neighbouring values, and the 2^threadBits threads of a chunk then
/// combine theirs through shared memory. A result's partial values lie one after another.
void emitReductionPass(mapping::Binder& binder, mapping::Variant variant,
                       const mapping::Traits& traits, const Target& target);

} // namespace brook::gpu
