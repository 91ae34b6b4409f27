// One thread for compiling, which the program waits for when it ends.
#pragma once

#include <functional>

namespace brook::runtime::graph {

/// Does nothing while an earlier task runs. The task must not throw.
void startInBackground(std::function<void()> task);

} // namespace brook::runtime::graph
