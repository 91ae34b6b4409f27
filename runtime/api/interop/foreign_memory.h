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
    /// Of host or CUDA memory, if the caller vouches for it and for the size. It spares a search.
    Device* device = nullptr;
};

/// A stream could lie in a contiguous copy of the memory, but not in the memory itself.
struct UnsuitableLayout : Failure {
    using Failure::Failure;
};

View wrap(ForeignMemory foreign, const Shape& shape, const detail::ElementType& type);

} // namespace brook::runtime
