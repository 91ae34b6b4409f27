#pragma once

#include "codegen/cpu/llvm/outliner.h"

namespace brook::cpu {

/// Readies a function for having these regions outlined. Variables become SSA values, which can be
/// passed in registers, and dead values go. But if very many live from segment to segment, those
/// stay in stack slots, since allocating registers for them would take quadratic time.
void chooseHomesOfValues(llvm::Function& function, const std::vector<Region>& regions);

} // namespace brook::cpu
