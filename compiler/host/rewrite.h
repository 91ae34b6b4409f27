#pragma once

#include "frontend/frontend.h"

namespace brook::host {

/// The file as C++: its kernels are gone and its stream declarations are rewritten, each line in
/// its old place. An included file that needs the same is copied in.
std::string rewriteHostCode(const frontend::Program& program);

} // namespace brook::host
