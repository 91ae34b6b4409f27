// Schedules count their registers in 32-bit words.
#pragma once

#include "ir/ir.h"

namespace brook::ir {

/// A narrower scalar takes a whole register too.
inline size_t wordsIn(Scalar type) { return sizeOf(type) > 4 ? 2 : 1; }

} // namespace brook::ir
