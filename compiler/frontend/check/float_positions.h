// A float holds every whole number only up to 2^24, so a call on longer streams must be refused if
// their positions pass through floats.
#pragma once

#include "ir/ir.h"

namespace brook::frontend {

/// Records in which dimensions that happens, and turns each `convertposition` into a `convert`.
void findFloatPositions(ir::Kernel& kernel);

} // namespace brook::frontend
