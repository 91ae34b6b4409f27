// From a lowered routine to a kernel that the host can launch.
#pragma once

#include "frontend/check/checker.h"

namespace brook::frontend {

/// Whether it is void, and has an output or else prints or asserts over an input.
bool isLaunchable(const Routine& routine);

/// For a prototype, the result has only the name and the parameters. Throws Abandoned.
ir::Kernel kernelOf(const Routine& routine, Checker& checker, const ir::PassObserver& observer);

} // namespace brook::frontend
