// Named ranges for Nsight. They do nothing in a build that found no NVTX header.
#pragma once

#include <string>

namespace brook::runtime::observe {

void pushRange(const std::string& name);
void popRange();

} // namespace brook::runtime::observe
