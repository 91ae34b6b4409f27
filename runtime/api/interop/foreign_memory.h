// Makes a view of memory that other code owns. Every function here may throw Failure.
#pragma once

#include "api/view.h"

#include <brook/interop.h>

namespace brook::runtime {

struct ForeignMemory {
    detail::MemoryKind kind = detail::HostMemory;
    void* memory = nullptr;
    size_t offset = 0; ///< In bytes.
    void* queue = nullptr;
    bool isReadOnly = false;
    /// In elements, the slowest first; empty if there are no gaps.
    std::vector<int64_t> strides{};
    std::shared_ptr<void> owner{};
};

View wrap(ForeignMemory foreign, const Shape& shape, const detail::ElementType& type);

} // namespace brook::runtime
