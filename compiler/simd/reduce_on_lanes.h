#pragma once

#include "mapping/binder.h"

namespace brook::simd {

/// Runs the item with this i64 number, of a pass of a reduction.
void emitReductionItem(mapping::Binder& binder, const mapping::Traits& traits,
                       mapping::Variant variant, bool hasVectors, ir::Value item);

} // namespace brook::simd
