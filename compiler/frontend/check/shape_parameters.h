// `extent(s)` becomes a hidden constant, which the runtime sets for each call. So it stays right
// when dimensions are merged or the stream is fused away, and is specialised as any constant is.
#pragma once

#include "frontend/check/checker.h"

namespace brook::frontend {

void addShapeParameters(Routine& routine);

} // namespace brook::frontend
