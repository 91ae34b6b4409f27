// Decides which values of an outlined function pass in registers, and which stay on the stack.
#pragma once

#include "codegen/cpu/llvm/outliner.h"

#include <llvm/IR/Instructions.h>

namespace brook::cpu {

using Slots = std::vector<llvm::AllocaInst*>;

/// Readies a function for having these regions outlined. Variables become SSA values, which can be
/// passed in registers, and dead values go. But if very many live from segment to segment, those
/// stay in the slots that this returns, since allocating registers for them would take quadratic
/// time.
Slots chooseHomesOfValues(llvm::Function& function, const std::vector<Region>& regions);

/// Makes them the members of one struct, so that a segment takes one pointer for all.
void mergeSlots(llvm::Function& function, const Slots& slots);

} // namespace brook::cpu
