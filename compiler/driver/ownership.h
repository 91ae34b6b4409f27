// Which files brcc may replace: those that it or an original compiler wrote, and never a source.
#pragma once

#include "driver/files.h"

namespace brook::driver {

enum class OutputKind : uint8_t { Code, Dependencies, Program, Module, Listing };

/// Also true if there is no such file, or it is empty.
bool mayReplace(const Path& path, OutputKind kind);

/// Throws std::runtime_error if it may not.
void requireReplaceable(const Path& path, OutputKind kind);

} // namespace brook::driver
