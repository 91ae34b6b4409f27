// half, bfloat16 and the fixed types have names that a program may use for something else. So
// generated code includes their headers only where it needs them.
#pragma once

#include "frontend/frontend.h"

namespace brook::host {

/// Such as "core/half.h". `text` is the C++ that follows them.
std::vector<std::string_view> typeHeadersFor(const frontend::Program& program,
                                             const std::string& text);

} // namespace brook::host
