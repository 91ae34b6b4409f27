#pragma once

#include "cuda/driver.h"
#include "observe/timeline.h"

#include <functional>
#include <vector>

namespace brook::runtime::cuda {

/// Of the default stream.
class EventClock final : public observe::DeviceClock {
public:
    /// `enter` makes the device's context current.
    explicit EventClock(std::function<void()> enter);

    Mark mark() override;
    bool hasPassed(Mark mark) override;
    int64_t take(Mark mark) override;

private:
    std::function<void()> enter_;
    std::vector<Event> spare_;
    // The driver gives only differences, as floats, so each mark is measured from the one before.
    Event last_;
    int64_t timeOfLast_;
};

} // namespace brook::runtime::cuda
