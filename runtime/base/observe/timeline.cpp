#include "base/observe/timeline.h"

#include "base/failure.h"
#include "base/observe/recorder.h"

#include <atomic>
#include <cstdlib>
#include <unistd.h>

namespace brook::runtime::observe {
namespace {

/// Asking the driver for events' times is slow, so it is done for this many at once.
constexpr size_t batch = 256;
constexpr size_t mostPending = 16 * batch;

std::atomic<Timeline*> latest = nullptr;
std::atomic<pid_t> process = 0;

} // namespace

Timeline::Timeline(std::unique_ptr<DeviceClock> clock, const std::string& deviceName)
    : clock_(std::move(clock)), track_(newTrack(deviceName)), earlier_(latest.exchange(this)) {
    process = getpid();
    std::atexit(deliverAll); // The driver has started, so this comes before its own handlers.
}

void Timeline::begin(Event event) {
    std::unique_lock lock(mutex_);
    event.track = track_;
    open_ = {event, clock_->mark()};
    lock.release();
}

void Timeline::end() noexcept {
    const std::lock_guard lock(mutex_, std::adopt_lock);
    try {
        open_.end = clock_->mark();
        pending_.push_back(open_);
        if (isEnding_ || pending_.size() % batch == 0) deliver(isEnding_ ? 0 : mostPending);
    } catch (const std::exception&) {
        pending_.clear(); // The program hears of a failed device from its own next call.
    }
}

void Timeline::deliver(size_t mostLeft) {
    for (; !pending_.empty(); pending_.pop_front()) {
        Pending& first = pending_.front();
        if (pending_.size() <= mostLeft && !clock_->hasPassed(first.end)) return;
        first.event.start = clock_->take(first.start);
        first.event.end = clock_->take(first.end);
        record(first.event);
    }
}

void Timeline::catchUp() {
    for (Timeline* each = latest; each && process == getpid(); each = each->earlier_) {
        const std::lock_guard lock(each->mutex_);
        each->deliver(0);
    }
}

void Timeline::deliverAll() {
    if (process != getpid()) return;
    for (Timeline* each = latest; each; each = each->earlier_) {
        const std::lock_guard lock(each->mutex_);
        each->isEnding_ = true;
        try {
            each->deliver(0);
        } catch (const Failure&) {
            each->pending_.clear();
        }
    }
}

} // namespace brook::runtime::observe
