// Tries a general reduction on small values, since a device joins them in a tree and not in a loop.
#pragma once

#include "ir/ir.h"

namespace brook::frontend {

/// Describes values on which a combine function misbehaves, if any are found. Its operands are the
/// parameter `result`. The text continues a sentence that starts with the function's name.
std::optional<std::string> findCounterexample(const ir::Function& combine, int result,
                                              const std::vector<ir::Field>& fields);

} // namespace brook::frontend
