// Lowers discard, push, printf and assert to writes of hidden outputs, so that no code generator
// needs to know of them.
#pragma once

#include "ir/ir.h"
#include <span>

namespace brook::frontend {

/// A discarded position writes its outputs' old values, and says so in a Kept output. A push
/// scatters at a Cursor output, and moves it on. A report, of one of the file's `messages`, goes to
/// a Log.
void addHiddenOutputs(ir::Kernel& kernel, std::span<const ir::Message> messages);

} // namespace brook::frontend
