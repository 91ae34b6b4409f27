// Tests all the subscripts of a counted loop once, before it starts. Where they lie inside their
// arrays, a second copy of the loop runs, with no clamps and with arithmetic that cannot wrap
// around. A device's compiler can then step its addresses instead of computing each.
#pragma once

#include "ir/ir.h"

namespace brook::passes {

/// Takes a simplified kernel, and changes only innermost loops.
ir::Function hoistChecks(const ir::Kernel& kernel);

} // namespace brook::passes
