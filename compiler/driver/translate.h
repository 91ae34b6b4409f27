// One .br file, to C++ files or to one printed form.
#pragma once

#include "driver/command_line.h"
#include "driver/files.h"

namespace brook::driver {

/// Both give false after printing errors in the source, and throw std::runtime_error for others.
bool translate(const CommandLine& line, const std::string& input, const Path& prefix);
bool emit(const CommandLine& line);

/// Writes foo.brm, or the file that -o names.
bool writeModule(const CommandLine& line);

} // namespace brook::driver
