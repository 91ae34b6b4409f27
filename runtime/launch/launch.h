// Turns a call into the launches that its planner asks for.
#pragma once

#include "launch/argument_block.h"

namespace brook::runtime {

void launchMap(ArgumentBlock& block);
/// The first stage is left to `runFirst`, if that is given. If the header `keepsPartials`, those go
/// to the start of the result's memory.
void launchReduction(ArgumentBlock& block, const codegen::Launcher& runFirst = {});
/// The stages of a reduction after one that left `count` partial results for each result.
void mergePartials(ArgumentBlock& block, Buffer partials, int64_t count);
/// Whichever of the two suits the kernel.
inline void launchCall(ArgumentBlock& block) {
    block.call().kernel().traits.isReduction ? launchReduction(block) : launchMap(block);
}
/// The same, on any device.
void launchCall(Call& call, const Positions& positions);

} // namespace brook::runtime
