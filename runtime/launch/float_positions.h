// A float holds every whole number only up to 2^24. Past that, `indexof` and float subscripts
// would name the wrong elements.
#pragma once

#include "launch/call.h"

namespace brook::runtime {

/// Throws Failure if that would happen in a call whose positions reach up to `end`.
void requireExactPositions(const Call& call, const Extents& end);

} // namespace brook::runtime
