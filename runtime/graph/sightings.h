// Tells when work has come back often enough, and for long enough, to be worth compiling for.
#pragma once

#include "device/device.h"

namespace brook::runtime::graph {

class Sightings {
public:
    /// Counts one more.
    bool areEnough(const Device& device) {
        constexpr int fewest = 4;
        if (count_ < fewest) ++count_;
        return count_ >= fewest && Clock::now() - first_ >= device.patience();
    }

private:
    using Clock = std::chrono::steady_clock;

    const Clock::time_point first_ = Clock::now();
    std::atomic<int> count_ = 0;
};

} // namespace brook::runtime::graph
