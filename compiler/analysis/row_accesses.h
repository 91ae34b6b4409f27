// Finds the accesses in which neighbouring positions use neighbouring elements of one row, and what
// chooses that row. This only guides the choice of schedules, so it may guess: in `a[t * n + x]`,
// it takes whatever is multiplied for the row.
#pragma once

#include "ir/ir.h"

#include <set>

namespace brook::analysis {

struct RowAccesses {
    /// The `<>` inputs that choose a row, as `id` does in `table[id][x]`.
    std::set<int> pickers;
    /// The labels of the loops that go down columns, as in `for (t...) sum += a[t][x]`.
    std::set<int> columnLoops;
    std::set<int> columnArrays; ///< The parameters that they do this in.
};

/// It takes time quadratic in the kernel's length.
RowAccesses rowAccessesOf(const ir::Kernel& kernel);

} // namespace brook::analysis
