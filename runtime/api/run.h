// The rules of a call that lie above the graph and the launches.
#pragma once

#include "api/stream_call.h"

namespace brook::runtime {

void runMap(StreamCall& call, const Space& space);
/// If the result has no view, it goes to `variable`.
void runReduction(StreamCall& call, void* variable);
/// For a kernel whose results are Deferred.
void runInParts(StreamCall& call);

/// The host variable that the caller gave for a result, or null if it gave a stream.
void* variableOf(const StreamCall& call, int result);
/// How a reduction's result cuts its input into blocks. Throws Failure.
codegen::LaunchHeader blocksOf(const StreamCall& call);

/// The positions at which a map runs. Throws Failure.
Space positionsOf(const StreamCall& call);
/// The part of `runMap` for a kernel with `vout` parameters.
void runPacking(StreamCall& call, const Space& space);
/// Runs a map at once, if its every stream has a view.
void runNow(StreamCall& call, const Space& space);

} // namespace brook::runtime
