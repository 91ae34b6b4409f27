// What a file's contents become on their way to a stream, and the other way round.
#pragma once

#include "file_access.h"
#include "module/signature.h"

#include <functional>

namespace brook::algorithms {

/// A stream's elements in the host's memory, in row-major order.
struct HostStream {
    module::Type type;
    std::vector<int64_t> extents;
    Bytes bytes;
};

/// A reader calls it as soon as it knows the type and the extents, so that it can refuse them
/// before the data are read.
using Accept = std::function<void(const HostStream&)>;

} // namespace brook::algorithms
