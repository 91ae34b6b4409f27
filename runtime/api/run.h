// The rules of a call that lie above the graph and the launches.
#pragma once

#include "api/stream_call.h"

namespace brook::runtime {

void runMap(StreamCall& call);
void runReduction(StreamCall& call);

/// The positions at which a map runs. Throws Failure.
Space positionsOf(const StreamCall& call);
/// The part of `runMap` for a kernel with `vout` parameters.
void runPacking(StreamCall& call, const Space& space);
/// Runs a map at once, if its every stream has a view.
void runNow(StreamCall& call, const Space& space);

} // namespace brook::runtime
