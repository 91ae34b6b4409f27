// Starts the pool's threads, so that they disturb the host program as little as can be.
#pragma once

#include "base/threads/stacks.h"

#include <optional>

namespace brook::runtime {

/// Starts a detached thread, on any core of the process, and gives its stack. Gives nothing if the
/// system refuses. The thread must not end before this returns.
std::optional<ThreadStack> startThread(void* (*function)(void*), void* argument);

/// How many such threads leave the program most of what `ulimit -v` and `ulimit -d` allow.
int affordableThreads();

} // namespace brook::runtime
