#include "graph/sticky_error.h"

#include "base/fork.h"

#include <algorithm>

namespace brook::runtime::graph {
namespace {

constexpr size_t mostMessages = 5;

} // namespace

void StickyError::add(const Failure& failure) {
    const ForkGuard guard;
    const std::lock_guard lock(mutex_);
    if (code_ == BR_NO_ERROR) code_ = failure.code;
    if (state_ != State::Spoiled || !cause_) cause_.emplace(failure.what(), failure.code, true);
    state_ = State::Spoiled;
    uncollected::merge(cause_->ids, failure.ids);
    uncollected::merge(uncollected_, failure.ids);
    if (log_.size() < mostMessages && std::ranges::find(log_, failure.what()) == log_.end())
        log_.emplace_back(failure.what());
}

void StickyError::requireSound() const {
    if (state_ != State::Spoiled) return;
    const std::lock_guard lock(mutex_);
    if (cause_) throw Failure(*cause_);
}

void StickyError::passOnTo(Failure& later) const {
    const ForkGuard guard;
    const std::lock_guard lock(mutex_);
    if (state_ == State::Spoiled && cause_) uncollected::merge(later.ids, cause_->ids);
}

BRerror StickyError::takeCode() {
    const ForkGuard guard;
    const std::lock_guard lock(mutex_);
    if (state_ == State::Spoiled) state_ = State::Cleared;
    uncollected::collect(std::exchange(uncollected_, {}));
    return std::exchange(code_, BR_NO_ERROR);
}

const char* StickyError::takeLog() {
    const ForkGuard guard;
    const std::lock_guard lock(mutex_);
    uncollected::collect(std::exchange(uncollected_, {}));
    takenLog_ = join(std::exchange(log_, {}), "\n");
    return takenLog_.c_str();
}

} // namespace brook::runtime::graph
