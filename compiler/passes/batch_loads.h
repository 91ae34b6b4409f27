// A thread that waits for each iteration's loads in turn runs at the speed of memory's latency.
// This pass unrolls a loop, and starts the loads of all the unrolled iterations first.
#pragma once

#include "ir/ir.h"

namespace brook::passes {

struct Batching {
    bool changesAny = false;
    /// A loop's count follows from each position's data, so the last threads may run long after
    /// the others.
    bool isRagged = false;
};

/// What `batchLoads` would do to a simplified kernel's body.
Batching batchingOf(const ir::Kernel& kernel);

/// Each changed loop keeps about `words` 32-bit words in flight.
ir::Function batchLoads(const ir::Function& body, int words);

} // namespace brook::passes
