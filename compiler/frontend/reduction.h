#pragma once

#include "frontend/checker.h"

namespace brook::frontend {

/// Splits a reduction as it was written into what one position contributes, the kernel's body, and
/// how two contributions join, its combine function. Throws Abandoned if it is neither of the two
/// kinds that docs/language.md describes.
void splitReduction(const Routine& routine, ir::Kernel& kernel, Diagnostics& diagnostics);

} // namespace brook::frontend
