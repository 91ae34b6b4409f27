#pragma once

#include "frontend/check/checker.h"

namespace brook::frontend {

/// Splits a kernel with results, as it was written, into what one position contributes and how two
/// contributions join. Gives its parts: see the Note in parts.h. Throws Abandoned if its updates
/// have none of the forms that docs/language.md describes.
std::vector<ir::Kernel> splitReduction(const Routine& routine, ir::Kernel kernel,
                                       Diagnostics& diagnostics);

/// The map that streamGatherOp and streamScatterOp use: the body as it was written, applied once to
/// an input and an output, in that order.
ir::Kernel stepOf(const Routine& routine, Diagnostics& diagnostics);

} // namespace brook::frontend
