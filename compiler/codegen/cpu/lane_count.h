#pragma once

#include "analysis/divergence.h"
#include "codegen/cpu/isa.h"

namespace brook::cpu {

/// Chooses one, two or four registers' worth of lanes. Several registers for each value hide the
/// latency of each other's instructions, but cause spills if many values are live.
int chooseLanes(const ir::Function& function, const analysis::Divergence& divergence,
                const Isa& isa);

} // namespace brook::cpu
