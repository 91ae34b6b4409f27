#pragma once

#include "driver/files.h"
#include "frontend/frontend.h"

namespace brook::driver {

/// A makefile rule: `target` depends on the file and on all that it includes.
std::string dependencyRule(const Path& target, const frontend::SourceFile& source);

} // namespace brook::driver
