#pragma once

#include "base/observe/event.h"

#include <vector>

namespace brook::runtime::observe {

/// What BRT_PROFILE prints: the kernels and transfers among these, the slowest first.
std::string profileTable(std::vector<const Site*> sites);

} // namespace brook::runtime::observe
