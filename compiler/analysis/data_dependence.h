// Finds the values that follow from what each position loads, such as a sparse matrix's columns.
// The other varying values follow from the position, so those of neighbours tend to be close.
#pragma once

#include "analysis/divergence.h"

namespace brook::analysis {

/// By value. The conditions under which a variable is set do not count.
std::vector<bool> dataDependentValuesOf(const ir::Function& function, const Divergence& divergence);

} // namespace brook::analysis
