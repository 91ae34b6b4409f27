// Makes ordinary kernels of those that discard or push, so that no mapping need know of either.
#pragma once

#include "ir/ir.h"

namespace brook::frontend {

/// A discarded position writes its outputs' old values, and says so in a Kept output. A push
/// scatters at a Cursor output, and moves it on.
void addHiddenOutputs(ir::Kernel& kernel);

} // namespace brook::frontend
