// The threads that help a caller with its tasks. docs/architecture.md says why they are our own.
#pragma once

#include "base/threads/cores.h"
#include "base/threads/job.h"

namespace brook::runtime {

/// Runs every task once, each with this much stack, and returns when all are done. The body must
/// not throw, and tasks must not wait for each other, since the caller may run them all. Threads
/// are numbered below `threadCount()`. Throws OutOfMemory before any task begins.
void runTasks(int64_t taskCount, size_t stackBytes, TaskBody body);

/// For the child of a fork, which inherits no workers. It starts its own when it needs them.
void forgetWorkers();

} // namespace brook::runtime
