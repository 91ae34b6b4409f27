#pragma once

#include "ir/ir.h"

namespace brook::passes {

/// Removes what cannot affect memory or an output. Loops stay, since they may not end.
void removeDeadCode(ir::Function& function);

} // namespace brook::passes
