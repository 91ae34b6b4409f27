#pragma once

#include "base/observe/timeline.h"
#include "device/opencl/loader.h"

#include <functional>

namespace brook::runtime::opencl {

class MarkerClock final : public observe::DeviceClock {
public:
    /// `enqueueMarker` uses a queue that has profiling turned on.
    explicit MarkerClock(std::function<cl_event()> enqueueMarker);

    Mark mark() override { return enqueueMarker_(); }
    bool hasPassed(Mark mark) override;
    int64_t take(Mark mark) override;

private:
    std::function<cl_event()> enqueueMarker_;
    int64_t offset_ = 0; ///< From the device's clock to the host's.
};

} // namespace brook::runtime::opencl
