// Knows which work in the default stream last used each large block, so that a transfer need not
// wait for later work. It records an event only when work moves on from a block.
#pragma once

#include "cuda/driver.h"
#include "memory_pool.h"

#include <array>
#include <map>
#include <span>

namespace brook::runtime::cuda {

/// The device's context must be current.
class LastUses {
public:
    void watch(Memory memory);
    void forget(Memory memory);

    /// `enqueue` puts work on these blocks into the default stream.
    template <typename Enqueue>
    void during(std::span<const Memory> blocks, const Enqueue& enqueue) {
        const std::lock_guard lock(mutex_);
        note(blocks);
        enqueue();
    }

    /// Happens no sooner than the end of all work so far on this watched block.
    Event after(Memory memory);

private:
    struct Use {
        uint64_t event = 0; ///< The number of the first event after it.
        uint64_t work = 0;
    };

    void note(std::span<const Memory> blocks);
    void recordEvent();

    std::mutex mutex_;
    std::map<Memory, Use> uses_;
    /// They are used in turn. One that has been used again only makes a transfer wait longer.
    std::array<Event, 256> events_{};
    uint64_t eventCount_ = 0;
    uint64_t workCount_ = 0;
    size_t awaitingEvent_ = 0; ///< How many blocks have been used since the last event.
};

} // namespace brook::runtime::cuda
