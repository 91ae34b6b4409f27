// Finds whether a reduction only ever joins its result with values that do not depend on it.
#pragma once

#include "frontend/check/checker.h"

namespace brook::frontend {

/// How one scalar of the result is updated.
struct Accumulation {
    ir::Op op = ir::Op::Add;
    /// Every position applies the operator itself, so it may start from a value such as NaN.
    bool isUnconditional = false;
    bool isOfTruths = false; ///< As in `r = r || c`, whatever the type of r.
};

struct Accumulations {
    std::vector<Accumulation> fields;
    /// The body is like `r = r + a + 1`, which could also be a general reduction.
    bool isAmbiguous = false;
};

std::optional<Accumulations> findAccumulations(const Routine& routine);

} // namespace brook::frontend
