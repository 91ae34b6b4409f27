#pragma once

#include "graph/storage.h"

namespace brook::runtime {

/// Lets other code use the view's memory, in `queue`. Throws Failure.
void handOver(const View& view, void* queue);

} // namespace brook::runtime
