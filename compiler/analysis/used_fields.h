// Which parts of its inputs a kernel needs.
#pragma once

#include "ir/ir.h"

namespace brook::analysis {

/// For each parameter, the last field that is read or gathered and then used, or -1. The kernel
/// must be simplified, so that dead code counts as no use.
std::vector<int> lastFieldsUsed(const ir::Kernel& kernel);

} // namespace brook::analysis
