// Turns an entry point into LLVM code that runs several lanes at once, under a mask.
#pragma once

#include "mapping/plan.h"
#include "simd/isa.h"

namespace llvm {
class Function;
}

namespace brook::simd {

/// Fills in `target`, whose parameters are the argument block, the buffers, and the first and last
/// item. The entry must be simplified.
void vectorize(const mapping::Entry& entry, const Isa& isa, bool fastMath, llvm::Function& target);

} // namespace brook::simd
