// A kernel in CUDA's style starts with `if (x >= width || y >= height) return;`. That holds at no
// position of a call of the usual size, but puts the kernel's loops under a condition.
#pragma once

#include "passes/prove_ranges.h"

namespace brook::passes {

/// Takes it that the first `position < size` of each dimension holds, if no loop comes before it.
/// Gives what that assumes of a call.
analysis::Assumptions dropBoundsTests(ir::Function& body, const SymbolOf& symbolOf);

} // namespace brook::passes
