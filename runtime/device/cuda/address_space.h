// Sparse memory on a GPU. An address with no mapping would fault, so all those that have no memory
// of their own are mapped to the same few pages.
#pragma once

#include "device/cuda/context.h"
#include "device/sparse_memory.h"

#include <map>
#include <mutex>

namespace brook::runtime::cuda {

/// What the address spaces of one device share. Its functions need the device's context.
class Pages {
public:
    explicit Pages(int device);

    /// Zero if the device cannot map memory.
    size_t pageBytes() const { return pageBytes_; }
    Allocation create(size_t bytes) const;
    /// One allocation of this size, for good.
    Allocation filler(size_t bytes);
    /// Lets the device, and each peer that can, use the mapped range.
    void grantAccess(Address first, size_t bytes) const;

private:
    AllocationProperties properties_;
    std::vector<Access> users_;
    size_t pageBytes_ = 0;
    std::mutex mutex_;
    std::map<size_t, Allocation> fillers_;
};

/// No work on it may be under way while it changes or ends.
class AddressSpace {
public:
    AddressSpace(Pages& pages, size_t bytes);
    AddressSpace(const AddressSpace&) = delete;
    ~AddressSpace();

    Address start() const { return start_; }
    void commit(size_t offset, size_t bytes);

private:
    void map(size_t offset, size_t bytes, Allocation allocation);
    void fill(size_t first, size_t end);
    void unmapAll() noexcept;

    Pages& pages_;
    size_t bytes_;
    Address start_ = 0;
    std::map<size_t, size_t> mappings_; ///< Their sizes, by offset.
};

} // namespace brook::runtime::cuda
