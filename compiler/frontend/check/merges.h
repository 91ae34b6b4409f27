// Finds the calls that may be the `f` of a reduction's update `r = f(r, e)`.
//
// Calls are inlined as they are lowered. So one whose callee takes two values of a type and gives a
// third is put between two `boundary` instructions, whose results are their operands. The first has
// index 1, and passes the two values in. The second has index 0, and passes the third out, or
// nothing if the callee turned out to have no such output.
//
// A reduction may replace such a call with a `merge` instruction, whose index names a function. Its
// operands are the two values, and then whatever else the call used.
#pragma once

#include "frontend/check/checker.h"
#include "ir/builder.h"

#include <set>

namespace brook::frontend {

/// In the function of a merge, a `read` of this gives the first value, or with index 1 the second.
constexpr int mergedValues = -1;
/// And a `read` of this gives the further operand that its index names.
constexpr int furtherOperands = -2;

/// What a caller inlines.
ir::Function withBoundaries(const Routine& callee);
void removeBoundaries(ir::Function& function);

struct Merges {
    std::vector<ir::Function> functions;
    /// Why the last call that was passed over is no merge, as a message.
    std::optional<std::string> fault;
};

/// Makes a merge of each outermost call that is associative, unless its first result is in `kept`.
Merges outlineMerges(ir::Function& function, const std::set<ir::Value>& kept);

/// Emits a merge's function. `further` are its further operands.
ir::Values emitMerge(ir::Builder& b, const ir::Function& merge, const ir::Values& first,
                     const ir::Values& second, const ir::Values& further);

} // namespace brook::frontend
