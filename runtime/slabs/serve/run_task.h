// Runs a worker's part of a call or a group: as one sweep if its device will, and else call by
// call.
#pragma once

#include "slabs/serve/worker.h"

namespace brook::runtime::slabs {

/// `kernels` are by their numbers.
void runTask(const Task& task, Worker& worker, std::span<LoadedKernel* const> kernels);

/// Binds each parameter to its constant, or to the value that it writes or else reads.
void bindStage(Call& call, const Stage& stage, std::span<const Value> values,
               std::span<const Memory> memories);

} // namespace brook::runtime::slabs
