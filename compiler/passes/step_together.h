// Interchanges the loop over positions with the kernel's loops that go down columns. A barrier in
// each of those makes a group of positions finish one row before any starts on the next.
#pragma once

#include "ir/ir.h"

namespace brook::passes {

/// Whether there are such loops, and all positions take the same iterations of them.
bool canStepTogether(const ir::Kernel& kernel);
ir::Function stepTogether(const ir::Kernel& kernel);

} // namespace brook::passes
