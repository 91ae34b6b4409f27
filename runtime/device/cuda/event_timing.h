// Times work in CUDA's default stream by an event before it and one after.
#pragma once

#include "device/cuda/context.h"
#include "device/timing.h"

#include <array>
#include <atomic>

namespace brook::runtime::cuda {

class EventTiming final : public Timing {
public:
    /// While `isJoined` is set, the stream may wait for another program's, so nothing waits for it.
    EventTiming(PrimaryContext& context, const std::atomic<bool>& isJoined)
        : context_(context), isJoined_(isJoined) {}
    EventTiming(const EventTiming&) = delete;
    ~EventTiming() override;

    /// Records the first event or the second. The context must be current.
    void mark();
    std::optional<double> seconds() override;

private:
    PrimaryContext& context_;
    const std::atomic<bool>& isJoined_;
    std::array<Event, 2> events_{};
};

} // namespace brook::runtime::cuda
