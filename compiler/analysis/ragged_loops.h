// Finds a loop over a range that differs from position to position, such as a sparse matrix's row
// or a vertex's edges, and the part of its body that is the same whichever position runs it.
#pragma once

#include "analysis/counted_loads.h"

#include <optional>

namespace brook::analysis {

/// `for (counter = ...; counter < end; ++counter)`, which is in no other loop, and which no
/// position leaves early.
struct RaggedLoop {
    CountedLoads loads;
    CountedLoads::Counter counter;
    ir::Value end;
    /// What the rest of the body uses of that part. Each follows from a load at the counter.
    ir::Values shared;
    /// The range is `first[i]` up to `first[i + 1]`, so neighbours' ranges are likely to adjoin.
    bool hasOffsets = false;
    /// Set if its iterations may run in any order, on any member, since all they do is to
    /// accumulate with atomics. It holds what they use of their own position's values.
    std::optional<ir::Values> ownValues{};
    /// The ifs and scopes around it, outermost first.
    std::vector<const ir::Instruction*> enclosing{};
};

/// The first such loop of a simplified kernel, whose instructions it refers to by address. One that
/// every position reaches is preferred.
std::optional<RaggedLoop> findRaggedLoop(const ir::Kernel& kernel);

} // namespace brook::analysis
