#pragma once

#include "codegen/common/plan.h"

namespace brook::cpu {

/// Where each lane of a loop walks along a row of its own, loads several iterations' elements at
/// once in place of a gather in every iteration. Takes a simplified entry point.
ir::Function loadAhead(const codegen::Entry& entry);

} // namespace brook::cpu
