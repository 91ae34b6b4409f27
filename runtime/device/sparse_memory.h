// Address space for a whole stream, of which only some pages have memory.
//
// Note: stray loads
// A kernel's code loads from outside its true footprint, in idle lanes and when it fetches ahead,
// but never from outside its stream. In sparse memory any address may be read or written, and one
// that has not been committed holds nothing of use. So a kernel runs on a slab with no change.
#pragma once

#include "device/memory_pool.h"

namespace brook::runtime {

class SparseMemory {
public:
    virtual ~SparseMemory() = default;

    virtual Memory memory() const = 0;
    /// Takes whole pages that have no memory yet. Throws OutOfMemory.
    virtual void commit(size_t offset, size_t bytes) = 0;
};

} // namespace brook::runtime
