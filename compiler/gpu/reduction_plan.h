// Plans the passes of a reduction on a GPU.
#pragma once

#include "gpu/target.h"
#include "mapping/plan.h"

namespace brook::gpu {

/// In ReducePlane, a slot is this many neighbouring values of one result.
constexpr int valuesInSlot = 4;
constexpr int slotsPerThread = 4;

/// Whether a group's partial results fit in shared memory, so that its threads can combine them.
bool combinesInGroup(const mapping::Traits& traits, const Target& target);
/// The elements that ReduceRuns loads at once.
int runLengthOf(const mapping::Traits& traits);

std::vector<mapping::Variant> reductionVariants(const mapping::Traits& traits,
                                                const Target& target);
bool canReduce(mapping::Variant variant, const mapping::Work& work);
/// Where both can run.
bool runsBeatPlane(const mapping::Traits& traits, const mapping::Work& work);

mapping::Launch planReduction(mapping::Variant variant, const mapping::Traits& traits,
                              const Target& target, const mapping::Work& work);

} // namespace brook::gpu
