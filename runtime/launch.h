// Turns a checked call into launches.
#pragma once

#include "space.h"

namespace brook::runtime {

void runMap(Call& call);
void runReduction(Call& call);

/// The part of `runMap` for a kernel with `vout` parameters.
void runPacking(Call& call, const Space& space);
/// Runs a kernel whose every stream has a view.
void launchOver(Call& call, const Space& space);

} // namespace brook::runtime
