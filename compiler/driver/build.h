// Whole programs, through the host's C++ compiler.
#pragma once

#include "driver/command_line.h"

namespace brook::driver {

/// Gives false after errors in the sources, and throws std::runtime_error for others.
bool buildProgram(const CommandLine& line);

/// Becomes the program, so it returns only after errors in the sources.
void runProgram(const CommandLine& line);

} // namespace brook::driver
