// From a lowered routine to a kernel that the host can launch.
#pragma once

#include "frontend/check/checker.h"

namespace brook::frontend {

/// Whether it is void, and has an output or else prints or asserts over an input.
bool isLaunchable(const Routine& routine);

/// The kernel, and any later parts that it has. A prototype has only its name and its parameters.
/// Throws Abandoned.
std::vector<ir::Kernel> kernelsOf(Routine routine, Checker& checker,
                                  const ir::PassObserver& observer);

} // namespace brook::frontend
