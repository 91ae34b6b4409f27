#pragma once

#include "ir/ir.h"

namespace brook::passes {

/// Where each lane of a loop walks along a row of its own, loads several iterations' elements at
/// once in place of a gather in every iteration. Takes a simplified entry point.
ir::Function loadAhead(const ir::Function& entry, const std::vector<bool>& isBufferReadOnly);

} // namespace brook::passes
