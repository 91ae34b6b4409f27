// The two uses of the interval analysis: before a mapping, with the sizes of a call as symbols, and
// after one, with whatever numbers the entry point holds.
#pragma once

#include "analysis/ranges.h"

#include <span>

namespace brook::passes {

/// Names the ints of a call: an `extent`, a field of a constant that is `read`, or for a
/// `position`, the end of the launch in that dimension. An id below zero says that there is none.
using SymbolOf = std::function<analysis::Atom(const ir::Instruction&, size_t field)>;

/// Marks the checks that a kernel's subscripts and divisions can do without, and gives what that
/// assumes of a call. The marks hold only where each instruction stands, and only at the positions
/// of the launch.
analysis::Assumptions proveChecks(ir::Function& body, std::span<const ir::Parameter> parameters,
                                  const SymbolOf& symbolOf);

/// A launch on a GPU.
struct GridSize {
    int groupSize = 0;
    std::array<int64_t, 3> groups{};
};

/// Removes the clamps and comparisons whose outcome is certain in this grid, and marks the
/// arithmetic that cannot wrap around.
ir::Function foldByRanges(const ir::Function& entry, const GridSize& grid);

} // namespace brook::passes
