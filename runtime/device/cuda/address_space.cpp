#include "device/cuda/address_space.h"

#include <memory>

namespace brook::runtime::cuda {
namespace {

/// Each mapping takes the driver some time, so wide gaps get a filler of so many pages.
constexpr size_t pagesInWideFiller = 16;

} // namespace

Pages::Pages(int device) : properties_{.location = {.id = device}} {
    int canMap = 0;
    driver().cuDeviceGetAttribute(&canMap, mapsMemory, device);
    if (!canMap) return;
    driver().cuMemGetAllocationGranularity(&pageBytes_, &properties_, 0);
    int count = 0;
    driver().cuDeviceGetCount(&count);
    for (int user = 0; user < count; ++user) {
        int canAccess = user == device;
        if (!canAccess) driver().cuDeviceCanAccessPeer(&canAccess, user, device);
        if (canAccess) users_.push_back({.location = {.id = user}});
    }
}

Allocation Pages::create(size_t bytes) const {
    Allocation allocation = 0;
    driver().cuMemCreate(&allocation, bytes, &properties_, 0);
    return allocation;
}

Allocation Pages::filler(size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (!fillers_.contains(bytes)) fillers_.emplace(bytes, create(bytes));
    return fillers_.at(bytes);
}

void Pages::grantAccess(Address first, size_t bytes) const {
    driver().cuMemSetAccess(first, bytes, users_.data(), users_.size());
}

AddressSpace::AddressSpace(Pages& pages, size_t bytes)
    : pages_(pages),
      bytes_((bytes + pages.pageBytes() - 1) / pages.pageBytes() * pages.pageBytes()) {
    driver().cuMemAddressReserve(&start_, bytes_, 0, 0, 0);
    try {
        fill(0, bytes_);
        pages_.grantAccess(start_, bytes_);
    } catch (const Failure&) {
        unmapAll();
        throw;
    }
}

AddressSpace::~AddressSpace() { unmapAll(); }

void AddressSpace::unmapAll() noexcept {
    for (const auto& [offset, bytes] : mappings_)
        driver().cuMemUnmap.unchecked(start_ + offset, bytes);
    driver().cuMemAddressFree.unchecked(start_, bytes_);
}

void AddressSpace::map(size_t offset, size_t bytes, Allocation allocation) {
    driver().cuMemMap(start_ + offset, bytes, 0, allocation, 0);
    mappings_.emplace(offset, bytes);
}

void AddressSpace::fill(size_t first, size_t end) {
    const size_t wide = pagesInWideFiller * pages_.pageBytes();
    while (first < end) {
        const size_t bytes = end - first >= wide ? wide : pages_.pageBytes();
        map(first, bytes, pages_.filler(bytes));
        first += bytes;
    }
}

void AddressSpace::commit(size_t offset, size_t bytes) {
    // Both may fail for lack of memory, so they come before anything is unmapped.
    pages_.filler(pages_.pageBytes());
    const Allocation allocation = pages_.create(bytes);
    // Its mapping keeps the memory.
    const auto release = [](const Allocation* held) { driver().cuMemRelease.unchecked(*held); };
    const std::unique_ptr<const Allocation, decltype(release)> owner(&allocation);

    auto filler = std::prev(mappings_.upper_bound(offset));
    const size_t first = filler->first;
    size_t end = first;
    while (end < offset + bytes) {
        driver().cuMemUnmap(start_ + end, filler->second);
        end += filler->second;
        filler = mappings_.erase(filler);
    }
    fill(first, offset);
    map(offset, bytes, allocation);
    fill(offset + bytes, end);
    pages_.grantAccess(start_ + first, end - first);
}

} // namespace brook::runtime::cuda
