// Puts a module into C++. Its records become a string. Its machine code goes into the program's own
// text by way of the host's assembler, so that profilers and debuggers know it, and nothing has to
// be made executable at run time. Scalar C++ lies beside both, for `reference` and other
// processors.
#pragma once

#include "host/device_code.h"

namespace brook::host {

/// Defines a KernelImage for each kernel.
std::string embed(const DeviceCode& code, CompiledModule compiled);

/// The C++ name of one of those.
std::string imageOf(const DeviceCode& code, size_t kernel);

} // namespace brook::host
