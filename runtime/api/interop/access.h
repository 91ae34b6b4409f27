#pragma once

#include "api/view.h"

namespace brook::runtime {

/// Lets other code use the view's memory, in `queue`, and gives that of its whole stream. Throws
/// Failure.
Memory handOver(const View& view, void* queue);

} // namespace brook::runtime
