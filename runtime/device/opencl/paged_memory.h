// OpenCL's sparse memory: a buffer that has only the committed pages, in their order, behind a
// table of them. See the Note in codegen/gpu/page_tables.h.
#pragma once

#include "device/device.h"

#include <set>

namespace brook::runtime::opencl {

class PagedMemory;

/// All of one device's. Any other `Memory` passes through these functions as it is.
class PagedMemories {
public:
    explicit PagedMemories(Device& device) : device_(device) {}

    std::unique_ptr<SparseMemory> reserve(size_t bytes);
    bool isEmpty() const { return count_ == 0; }

    struct Placed {
        Memory buffer = nullptr;
        bool isPaged = false; ///< One that has all its pages needs no table.
    };
    // These two throw OutOfMemory if the buffer must grow and cannot.
    Placed place(Memory memory);
    /// The first `bytes` from the rows' start must be committed.
    Rows place(Rows rows, size_t bytes);

private:
    friend PagedMemory;

    PagedMemory* find(Memory memory);

    Device& device_;
    std::atomic<size_t> count_ = 0; ///< So that a program with none takes no lock.
    std::mutex mutex_;
    std::set<Memory> all_;
};

} // namespace brook::runtime::opencl
