// Plans the stages of a reduction on a GPU.
#pragma once

#include "codegen/common/plan.h"
#include "codegen/gpu/target.h"

namespace brook::gpu {

/// In ReducePlane, a slot is this many neighbouring values of one result.
constexpr int valuesInSlot = 4;
constexpr int slotsPerThread = 4;

/// Whether a group's partial results fit in shared memory, so that its threads can combine them.
bool combinesInGroup(const codegen::Traits& traits, const Target& target);
/// The elements that ReduceRuns loads at once.
int runLengthOf(const codegen::Traits& traits);

std::vector<codegen::Variant> reductionVariants(const codegen::Traits& traits,
                                                const Target& target);
bool canReduce(codegen::Variant variant, const codegen::Work& work);
/// Where both can run.
bool runsBeatPlane(const codegen::Traits& traits, const codegen::Work& work);

codegen::Launch planReduction(codegen::Variant variant, const codegen::Traits& traits,
                              const Target& target, const codegen::Work& work);

} // namespace brook::gpu
