// Turns an entry point into LLVM code that runs several lanes at once, under a mask.
#pragma once

#include "codegen/common/plan.h"
#include "codegen/cpu/isa.h"

namespace llvm {
class Function;
}

namespace brook::cpu {

/// Fills in `target`, whose parameters are the argument block, the buffers, and the first and last
/// item. The entry must be simplified.
void vectorize(const codegen::Entry& entry, const Isa& isa, bool fastMath, llvm::Function& target);

} // namespace brook::cpu
