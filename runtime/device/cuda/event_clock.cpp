#include "device/cuda/event_clock.h"

#include <cmath>
#include <utility>

namespace brook::runtime::cuda {

EventClock::EventClock(Context context) : context_(context), last_(static_cast<Event>(mark())) {
    const ContextScope scope(context_);
    driver().cuEventSynchronize(last_);
    timeOfLast_ = observe::now();
}

EventClock::Mark EventClock::mark() {
    const ContextScope scope(context_);
    if (spare_.empty()) {
        Event fresh = nullptr;
        driver().cuEventCreate(&fresh, 0);
        spare_.push_back(fresh);
    }
    Event event = spare_.back();
    driver().cuEventRecord(event, nullptr);
    spare_.pop_back();
    return event;
}

bool EventClock::hasPassed(Mark mark) {
    const ContextScope scope(context_);
    return driver().cuEventQuery.unchecked(static_cast<Event>(mark)) != notReady;
}

int64_t EventClock::take(Mark mark) {
    const ContextScope scope(context_);
    auto* const event = static_cast<Event>(mark);
    float milliseconds = 0;
    driver().cuEventSynchronize(event);
    driver().cuEventElapsedTime(&milliseconds, last_, event);
    spare_.push_back(std::exchange(last_, event));
    return timeOfLast_ += std::llround(milliseconds * 1e6);
}

} // namespace brook::runtime::cuda
