// A few threads for compiling, which the program waits for when it ends.
#pragma once

#include <functional>

namespace brook::runtime {

/// Does nothing if no thread is free, or a task with the same key is running, so a caller offers
/// its task again until it is done. The task must not throw.
void offerToBackground(const void* key, std::function<void()> task);

} // namespace brook::runtime
