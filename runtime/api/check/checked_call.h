// What BRT_CHECK does in place of a plain launch.
#pragma once

#include "api/stream_call.h"

namespace brook::runtime::check {

/// The program's own calls are checked, and not those of the runtime or the library.
inline bool appliesTo(const StreamCall& call) {
    return watchOptions().checks && call.options().isFromProgram;
}

/// Prepares the call's streams, runs it, and reports its likely mistakes, and results that differ
/// from `reference`'s.
void runChecked(StreamCall& call, const Positions& positions);

} // namespace brook::runtime::check
