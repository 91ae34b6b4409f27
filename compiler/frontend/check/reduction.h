#pragma once

#include "frontend/check/checker.h"

namespace brook::frontend {

/// Splits a reduction as it was written into what one position contributes, the kernel's body, and
/// how two contributions join, its combine function. Throws Abandoned if it is neither of the two
/// kinds that docs/language.md describes.
void splitReduction(const Routine& routine, ir::Kernel& kernel, Diagnostics& diagnostics);

/// The map that streamGatherOp and streamScatterOp use: the body as it was written, applied once to
/// an input and an output, in that order.
ir::Kernel stepOf(const Routine& routine, Diagnostics& diagnostics);

} // namespace brook::frontend
