#pragma once

#include <string_view>

namespace brook::host {

/// Whether a common header of the C library declares this name. The list is fixed, so that the
/// generated API is the same on every machine.
bool isInCLibrary(std::string_view name);

} // namespace brook::host
