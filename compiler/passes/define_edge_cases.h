// Writes out the language's rules for the cases that C, CUDA, OpenCL and LLVM leave open, so that
// what follows may use each target's own operators.
#pragma once

#include "ir/ir.h"

namespace brook::passes {

struct TargetArithmetic {
    /// The target's float min and max already ignore NaN and order the zeros.
    bool hasMinMax = false;
};

/// Afterwards, divisors and shift counts are safe, floats fit the integers that they convert to,
/// gathers are clamped and scatters are guarded.
ir::Function defineEdgeCases(const ir::Function& function,
                             const std::vector<ir::Parameter>& parameters, TargetArithmetic target);

} // namespace brook::passes
