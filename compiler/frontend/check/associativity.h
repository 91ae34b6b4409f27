// Tries a general reduction on small values, since a device joins them in a tree and not in a loop.
#pragma once

#include "ir/ir.h"

namespace brook::frontend {

/// Describes values on which the kernel's combine function misbehaves, if any are found. The text
/// continues a sentence that starts with the kernel's name.
std::optional<std::string> findCounterexample(const ir::Kernel& kernel);

} // namespace brook::frontend
