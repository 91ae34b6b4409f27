#pragma once

#include <cstdint>

namespace brook::codegen {

/// What an entry point is printed as.
enum class Language : uint8_t { Cuda, OpenCl, Cpp };

} // namespace brook::codegen
