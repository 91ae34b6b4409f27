// Tries a general reduction on small values, since a device joins them in a tree and not in a loop.
#pragma once

#include "ir/ir.h"

namespace brook::frontend {

/// Of a kernel that has its combine function. The text continues a sentence that starts with its
/// name.
std::optional<std::string> findCounterexample(const ir::Kernel& kernel);

} // namespace brook::frontend
