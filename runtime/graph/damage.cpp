#include "damage.h"

#include <algorithm>

namespace brook::runtime {
namespace {

constexpr size_t mostMessages = 5;

} // namespace

void Damage::add(const Failure& failure) {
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

void Damage::requireSound() const {
    if (state_ != State::Spoiled) return;
    const std::lock_guard lock(mutex_);
    if (cause_) throw Failure(*cause_);
}

void Damage::passOnTo(Failure& later) const {
    const ForkGuard guard;
    const std::lock_guard lock(mutex_);
    if (state_ == State::Spoiled && cause_) uncollected::merge(later.ids, cause_->ids);
}

BRerror Damage::takeCode() {
    const ForkGuard guard;
    const std::lock_guard lock(mutex_);
    if (state_ == State::Spoiled) state_ = State::Cleared;
    uncollected::collect(std::exchange(uncollected_, {}));
    return std::exchange(code_, BR_NO_ERROR);
}

const char* Damage::takeLog() {
    const ForkGuard guard;
    const std::lock_guard lock(mutex_);
    uncollected::collect(std::exchange(uncollected_, {}));
    takenLog_ = join(std::exchange(log_, {}), "\n");
    return takenLog_.c_str();
}

} // namespace brook::runtime
