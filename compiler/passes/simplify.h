#pragma once

#include "ir/ir.h"

namespace brook::passes {

/// Folds constants, forwards variables to their uses, shares equal values and removes dead code.
/// Every result keeps its bits.
ir::Function simplify(const ir::Function& function);

} // namespace brook::passes
