#include "slabs/serve/worker.h"

#include <bit>

namespace brook::runtime::slabs {

Rows Worker::rowsOf(const Place& place) const {
    const auto offset = static_cast<size_t>(place.offset);
    const auto pitch = static_cast<size_t>(place.pitch);
    if (place.block == hostAddress) return {std::bit_cast<Memory>(offset), 0, pitch, true};
    return {memoryOf(place.block), offset, pitch, device_.memoryKind() == detail::HostMemory};
}

void Worker::hold(const Hold& hold) {
    if (!copies_.contains(hold.block)) {
        Copy copy{.bytes = static_cast<size_t>(hold.blockBytes)};
        device_.pool().withRoom([&] {
            if (hold.isSparse) copy.sparse = device_.reserve(copy.bytes);
            copy.memory = hold.isSparse ? copy.sparse->memory() : device_.allocate(copy.bytes);
        });
        copies_.emplace(hold.block, std::move(copy));
    }
    if (hold.isSparse && hold.bytes > 0)
        copies_.at(hold.block).sparse->commit(hold.offset, hold.bytes);
}

void Worker::drop(BlockId block) {
    const auto found = copies_.find(block);
    if (found == copies_.end()) return;
    if (!found->second.sparse) device_.release(found->second.memory, found->second.bytes);
    copies_.erase(found);
}

// What has been filled is copied after itself, so that little comes from the host.
void Worker::fill(const Fill& fill) {
    constexpr size_t bytesFromHost = 4096;
    const auto bytes = static_cast<size_t>(fill.bytes);
    std::string first = fill.pattern;
    while (first.size() < std::min(bytes, bytesFromHost)) first += first;
    Memory memory = memoryOf(fill.block);
    const auto at = [&](size_t done) { return Rows{memory, fill.offset + done}; };
    device_.copy(at(0), {.memory = first.data(), .isOnHost = true}, std::min(bytes, first.size()),
                 1);
    for (size_t done = first.size(); done < bytes; done *= 2)
        device_.copy(at(done), at(0), std::min(done, bytes - done), 1);
}

void Worker::pin(BlockId block, Device& other) {
    if (Copy& copy = copies_.at(block); copy.sparse && !std::exchange(copy.triedPinning, true))
        copy.pin = other.pin(copy.memory, copy.bytes);
}

} // namespace brook::runtime::slabs
