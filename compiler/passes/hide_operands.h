// A GPU's compiler computes `exp` of a constant to other last bits than the GPU does. Which
// operands are constants depends on the schedule, so all of them are hidden from it.
#pragma once

#include "ir/ir.h"

namespace brook::passes {

/// Marks each inexact call that is left, so that no later pass computes it, and notes which of its
/// operands are constants already.
void pinCalls(ir::Function& function);

/// Mixes a zero into the other operands of those calls. It is the u32 at this offset of the
/// argument block.
ir::Function hideOperands(const ir::Function& entry, int offsetOfZero);

bool hasPinnedCalls(const ir::Function& function);

} // namespace brook::passes
