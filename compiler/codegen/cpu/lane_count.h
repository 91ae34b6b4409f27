#pragma once

#include "analysis/divergence.h"
#include "codegen/cpu/isa.h"

namespace brook::cpu {

/// Several registers a value hide the latency of each other's instructions, while few values are
/// live.
int chooseLanes(const ir::Function& function, const analysis::Divergence& divergence,
                const Isa& isa);

} // namespace brook::cpu
