#include "device/cuda/last_uses.h"

#include <algorithm>
#include <utility>

namespace brook::runtime::cuda {

void LastUses::watch(Memory memory) {
    if (eventCount_ == 0) recordEvent();
    uses_[memory] = {};
}

void LastUses::forget(Memory memory) { uses_.erase(memory); }

bool LastUses::watchesAny(std::span<const Memory> blocks) const {
    return std::ranges::any_of(blocks, [&](Memory memory) { return uses_.contains(memory); });
}

void LastUses::recordEvent() {
    Event& event = events_[eventCount_ % events_.size()];
    if (!event) driver().cuEventCreate(&event, untimedEvent);
    driver().cuEventRecord(event, nullptr);
    ++eventCount_;
    awaitingEvent_ = 0;
}

void LastUses::note(std::span<const Memory> blocks) {
    ++workCount_;
    size_t watched = 0;
    size_t stillInUse = 0;
    for (Memory memory : blocks) {
        const auto found = uses_.find(memory);
        if (found == uses_.end() || std::exchange(found->second.work, workCount_) == workCount_)
            continue;
        ++watched;
        stillInUse += found->second.event == eventCount_;
    }
    if (stillInUse < awaitingEvent_) recordEvent();
    awaitingEvent_ = watched;
    for (Memory memory : blocks)
        if (const auto found = uses_.find(memory); found != uses_.end())
            found->second.event = eventCount_;
}

Event LastUses::afterAll() {
    recordEvent();
    return events_[(eventCount_ - 1) % events_.size()];
}

Event LastUses::after(Memory memory) {
    const uint64_t number = uses_.at(memory).event;
    if (number == eventCount_) recordEvent();
    return events_[number % events_.size()];
}

} // namespace brook::runtime::cuda
