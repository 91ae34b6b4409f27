// For vector lanes that each write their way along a row of their own, as in a recursive filter or
// a tridiagonal solve. Several iterations then load and store together, so that each lane moves a
// whole piece of its row at once.
#pragma once

#include "ir/ir.h"

namespace brook::passes {

/// Both take a kernel whose checks have been proved, since only subscripts in range can be joined.
bool walksRows(const ir::Kernel& kernel);
ir::Function walkRows(const ir::Kernel& kernel);

} // namespace brook::passes
