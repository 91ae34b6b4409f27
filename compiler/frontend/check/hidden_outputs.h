// Makes ordinary kernels of those that discard, push, print or assert, so that no mapping need know
// of those.
#pragma once

#include "ir/ir.h"
#include <span>

namespace brook::frontend {

/// A discarded position writes its outputs' old values, and says so in a Kept output. A push
/// scatters at a Cursor output, and moves it on. A report, of one of the file's `messages`, goes to
/// a Log.
void addHiddenOutputs(ir::Kernel& kernel, std::span<const ir::Message> messages);

} // namespace brook::frontend
