#pragma once

#include "mapping/binder.h"

namespace brook::simd {

/// How many neighbouring values of a dense input each lane of ReduceRuns loads and combines at
/// once.
int valuesPerLane(const mapping::Traits& traits);

/// Runs the item with this i64 number, of a pass of a reduction.
void emitReductionItem(mapping::Binder& binder, const mapping::Traits& traits,
                       mapping::Variant variant, bool hasVectors, ir::Value item);

} // namespace brook::simd
