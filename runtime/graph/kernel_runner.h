// Runs a pass as one kernel, which it compiles once that pays.
#pragma once

#include "graph/pass.h"

namespace brook::runtime::fusion {

std::unique_ptr<Runner> makeKernelRunner(Device& device);

} // namespace brook::runtime::fusion
