// Searches for the tilings that load least at a call's own shapes.
#pragma once

#include "codegen/gpu/tiling.h"

namespace brook::gpu {

/// A few, which differ in the registers that they take. Only a measurement can tell them apart.
/// The kernel has been specialised for the call. None of them stages a loop.
std::vector<Tiling> fittedTilings(const ir::Kernel& kernel, const analysis::Accesses& accesses,
                                  const codegen::KnownCall& call, const Target& target);

} // namespace brook::gpu
