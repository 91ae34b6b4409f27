// Queues whose transfers run beside the default stream's kernels, and beside each other.
#pragma once

#include "device/cuda/driver.h"

#include <vector>

namespace brook::runtime::cuda {

/// Its functions need the device's context.
class Lanes {
public:
    Queue queueOf(int lane) {
        while (std::ssize(lanes_) <= lane) {
            Lane made;
            driver().cuStreamCreate(&made.queue, independentQueue);
            driver().cuEventCreate(&made.event, untimedEvent);
            lanes_.push_back(made);
        }
        return lanes_[lane].queue;
    }

    /// The lane and the default stream each wait for the other's work so far.
    void join(int lane) {
        Queue queue = queueOf(lane);
        for (const auto& [first, then] :
             {std::pair<Queue, Queue>{queue, nullptr}, {nullptr, queue}}) {
            driver().cuEventRecord(lanes_[lane].event, first);
            driver().cuStreamWaitEvent(then, lanes_[lane].event, 0);
        }
    }

    void finish() const {
        for (const Lane& lane : lanes_) driver().cuStreamSynchronize(lane.queue);
    }

private:
    struct Lane {
        Queue queue = nullptr;
        Event event = nullptr;
    };

    std::vector<Lane> lanes_;
};

} // namespace brook::runtime::cuda
