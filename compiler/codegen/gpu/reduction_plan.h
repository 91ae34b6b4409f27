// Plans the stages of a reduction on a GPU.
#pragma once

#include "codegen/common/plan.h"

namespace brook::gpu {

bool canReduce(const module::GpuReduction& schedule, const codegen::Work& work);
bool canReduce(const module::GpuSlotReduction& schedule, const codegen::Work& work);
/// For a call that both can run.
bool runsBeatPlane(const module::GpuReduction& runs, const module::GpuSlotReduction& plane,
                   const codegen::Work& work);

// These give a launch its chunks, its grid and its parameters. It has the rest already.
void planReduction(codegen::Launch& launch, const module::GpuReduction& schedule,
                   const codegen::Work& work);
void planReduction(codegen::Launch& launch, const module::GpuSlotReduction& schedule,
                   const codegen::Work& work);

} // namespace brook::gpu
