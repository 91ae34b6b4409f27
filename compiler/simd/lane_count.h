#pragma once

#include "passes/divergence.h"
#include "simd/isa.h"

namespace brook::simd {

/// Several registers a value hide the latency of each other's instructions, while few values are
/// live.
int chooseLanes(const ir::Function& function, const passes::Divergence& divergence, const Isa& isa);

} // namespace brook::simd
