#pragma once

#include "analysis/divergence.h"
#include "codegen/cpu/isa.h"

namespace brook::cpu {

struct Lanes {
    int count = 1;
    int boolBits = 32; ///< Without mask registers. Most comparisons should give this width.
};

/// Chooses one, two or four registers' worth of lanes. Several registers for each value hide the
/// latency of each other's instructions, but cause spills if many values are live.
Lanes chooseLanes(const ir::Function& function, const analysis::Divergence& divergence,
                  const Isa& isa);

} // namespace brook::cpu
