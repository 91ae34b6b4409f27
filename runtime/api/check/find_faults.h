#pragma once

#include "launch/argument_block.h"

namespace brook::runtime::check {

/// Interprets the call, whose streams are in host memory, and tells of what is likely a mistake.
void findFaults(ArgumentBlock& block, int rank);

} // namespace brook::runtime::check
