#pragma once

#include "mapping/binder.h"

namespace brook::simd {

/// Runs the group with this i64 number. Each phase is a loop over its members, and what a member
/// carries from phase to phase lies in arrays.
void emitGroup(mapping::Binder& binder, ir::Value group);

} // namespace brook::simd
