#pragma once

#include "ir/ir.h"

#include <span>

namespace brook::ir {

/// Checks scoping and types. Throws InternalError, which blames `stage` and shows the function.
void verify(const Function& function, std::span<const Parameter> parameters,
            std::string_view stage);
void verify(const Kernel& kernel, std::string_view stage);

} // namespace brook::ir
