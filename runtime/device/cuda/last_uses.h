// Knows which work in the default stream last used each large block, so that a transfer need not
// wait for later work. It records an event only when work moves on from a block.
#pragma once

#include "device/cuda/driver.h"
#include "device/memory_pool.h"

#include <array>
#include <map>
#include <span>

namespace brook::runtime::cuda {

/// The device's context must be current, and its lock held.
class LastUses {
public:
    void watch(Memory memory);
    void forget(Memory memory);

    bool watchesAny(std::span<const Memory> blocks) const;
    /// For work on these blocks that has gone into the default stream, or is the next to.
    void note(std::span<const Memory> blocks);

    /// An event that fires no sooner than the end of all work so far on this watched block.
    Event after(Memory memory);
    Event afterAll();

private:
    struct Use {
        uint64_t event = 0; ///< The number of the first event after it.
        uint64_t work = 0;
    };

    void recordEvent();

    std::map<Memory, Use> uses_;
    /// A ring. An event that has been recorded again only makes a transfer wait longer.
    std::array<Event, 256> events_{};
    uint64_t eventCount_ = 0;
    uint64_t workCount_ = 0;
    size_t awaitingEvent_ = 0; ///< How many blocks have been used since the last event.
};

} // namespace brook::runtime::cuda
