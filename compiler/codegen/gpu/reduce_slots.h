#pragma once

#include "codegen/common/binder.h"
#include "codegen/gpu/target.h"

namespace brook::gpu {

/// The first stage of a reduction over blocks of any shape. A group has a fixed number
/// of slots. From the low bits of its number up, a slot has `resultBits` bits of its result,
/// `chunkBits` bits of its place in the chunk, and the rest of its result. So narrow blocks put
/// neighbouring threads on neighbouring results, and wide ones on neighbouring values.
void emitSlotReduction(codegen::Binder& binder, const module::GpuSlotReduction& schedule,
                       const Target& target);

} // namespace brook::gpu
