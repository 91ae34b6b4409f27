// Turns a checked call into launches.
#pragma once

#include "argument_block.h"

namespace brook::runtime {

/// The kernel of the calling thread's last reduction.
inline thread_local const ir::Kernel* lastReduction = nullptr;

void runMap(Call& call);
void runReduction(Call& call);

/// The part of `runMap` for a kernel with `vout` parameters.
void runPacking(Call& call, const Space& space);
/// Runs a kernel whose every stream has a view.
void launchOver(Call& call, const Space& space);

// For calls whose streams are prepared.
void launchMap(ArgumentBlock& block);
/// The first pass is left to `runFirst`, if that is given.
void launchReduction(ArgumentBlock& block, const codegen::Launcher& runFirst = {});

} // namespace brook::runtime
