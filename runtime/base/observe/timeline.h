// Times a GPU's work by its own events, without waiting for it.
#pragma once

#include "base/observe/event.h"

#include <deque>
#include <memory>
#include <mutex>

namespace brook::runtime::observe {

/// A driver's timing events. Every function may throw Failure.
class DeviceClock {
public:
    using Mark = void*;

    virtual ~DeviceClock() = default;

    /// Puts an event in the device's queue, after the work submitted so far.
    virtual Mark mark() = 0;
    virtual bool hasPassed(Mark mark) = 0;
    /// Waits for the mark, frees it, and gives its time on the clock of `now`. Marks come in order.
    virtual int64_t take(Mark mark) = 0;
};

class Timeline {
public:
    Timeline(std::unique_ptr<DeviceClock> clock, const std::string& deviceName);

    /// Other threads wait from `begin` to `end`, so that the time between is this work's alone.
    void begin(Event event);
    void end() noexcept;
    /// Waits for the work of all timelines, and records it. Throws Failure.
    static void catchUp();

private:
    struct Pending {
        Event event;
        DeviceClock::Mark start = nullptr;
        DeviceClock::Mark end = nullptr;
    };

    void deliver(size_t mostLeft);
    static void deliverAll();

    std::unique_ptr<DeviceClock> clock_;
    int track_;
    std::mutex mutex_;
    Pending open_;
    std::deque<Pending> pending_;
    bool isEnding_ = false;
    Timeline* earlier_; ///< All timelines form a list.
};

} // namespace brook::runtime::observe
