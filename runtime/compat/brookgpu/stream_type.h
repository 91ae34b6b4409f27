#pragma once

#include "api/view.h"

#include <brook/brookgpu/stream_type.h>

#include <cstdarg>

namespace brook::runtime {

/// Throws Failure.
detail::ElementType elementTypeOf(const StreamType* fields);

/// Reads ints up to a -1.
Shape readShape(std::va_list& arguments);

} // namespace brook::runtime
