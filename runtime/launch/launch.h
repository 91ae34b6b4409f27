// Turns a call into the launches that its planner asks for.
#pragma once

#include "launch/argument_block.h"

namespace brook::runtime {

void launchMap(ArgumentBlock& block);
/// The first stage is left to `runFirst`, if that is given.
void launchReduction(ArgumentBlock& block, const codegen::Launcher& runFirst = {});
/// Whichever of the two suits the kernel.
inline void launchCall(ArgumentBlock& block) {
    block.call().kernel().traits.isReduction ? launchReduction(block) : launchMap(block);
}

} // namespace brook::runtime
