// Tests all the subscripts of a counted loop once, before it starts. Where they lie inside their
// arrays, a second copy of the loop runs, with no clamps, without the source's own tests of those
// subscripts, and with arithmetic that cannot wrap around. A device's compiler can then step its
// addresses instead of computing each.
#pragma once

#include "ir/ir.h"

#include <span>

namespace brook::passes {

/// Takes a simplified body, and changes only innermost loops. Gives whether it changed any.
bool hoistChecks(ir::Function& body, std::span<const ir::Parameter> parameters);

} // namespace brook::passes
