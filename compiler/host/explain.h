// What `brcc --explain` prints.
#pragma once

#include "ir/ir.h"

namespace brook::host {

/// Lines of the form "file:line: text", on how a simplified kernel runs and what keeps it from
/// running faster.
std::string explain(const ir::Kernel& kernel);

} // namespace brook::host
