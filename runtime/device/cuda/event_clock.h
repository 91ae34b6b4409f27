#pragma once

#include "base/observe/timeline.h"
#include "device/cuda/context.h"

#include <vector>

namespace brook::runtime::cuda {

/// Times the work in the default stream, with CUDA events.
class EventClock final : public observe::DeviceClock {
public:
    explicit EventClock(Context context);

    Mark mark() override;
    bool hasPassed(Mark mark) override;
    int64_t take(Mark mark) override;

private:
    Context context_;
    std::vector<Event> spare_;
    // The driver gives only differences, as floats, so each mark is measured from the one before.
    Event last_;
    int64_t timeOfLast_;
};

} // namespace brook::runtime::cuda
