#pragma once

#include "ir/ir.h"

namespace brook::passes {

/// Moves each top-level `read` down to its first use, so that an input that is only needed at the
/// end of a kernel holds no register through its loops.
void delayReads(ir::Function& function);

} // namespace brook::passes
