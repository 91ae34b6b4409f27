// Finds the streams in which neighbouring positions read or write neighbouring elements, or at
// least no element that data chooses.
#pragma once

#include "ir/ir.h"

namespace brook::analysis {

/// By parameter. It is false for a constant, a scatter array and a reduction's result.
std::vector<bool> regularStreamsOf(const ir::Kernel& kernel);

} // namespace brook::analysis
