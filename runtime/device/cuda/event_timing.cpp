#include "device/cuda/event_timing.h"

namespace brook::runtime::cuda {

EventTiming::~EventTiming() {
    for (Event event : events_)
        if (event) driver().cuEventDestroy.unchecked(event);
}

void EventTiming::mark() {
    Event& event = events_[events_[0] ? 1 : 0];
    driver().cuEventCreate(&event, 0);
    driver().cuEventRecord(event, nullptr);
}

std::optional<double> EventTiming::seconds() {
    const ContextScope scope(context_);
    if (isJoined_ && driver().cuEventQuery.unchecked(events_[1]) == notReady) return std::nullopt;
    float milliseconds = 0;
    driver().cuEventSynchronize(events_[1]);
    driver().cuEventElapsedTime(&milliseconds, events_[0], events_[1]);
    return milliseconds / 1e3;
}

} // namespace brook::runtime::cuda
