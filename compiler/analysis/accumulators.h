// Finds the fields of scatter arrays that a kernel only accumulates into. Nothing sees their values
// during a call, so groups or threads may accumulate in private copies and join those afterwards.
#pragma once

#include "ir/ir.h"

namespace brook::analysis {

struct Accumulator {
    int parameter = 0;
    int field = 0;
    ir::Join join = ir::Join::Add;
};

/// Sorted by parameter. Each of those arrays is used by nothing but atomics whose results are not.
std::vector<Accumulator> accumulatorsOf(const ir::Kernel& kernel);

} // namespace brook::analysis
