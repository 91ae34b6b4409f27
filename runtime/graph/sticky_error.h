// The failures that have reached a stream. They stay on it until the program asks for them.
#pragma once

#include "base/failure.h"

#include <atomic>
#include <mutex>
#include <optional>

namespace brook::runtime::graph {

class StickyError {
public:
    void add(const Failure& failure);
    /// Throws the first failure, as a repeat, if the elements are not to be trusted.
    void requireSound() const;
    /// In that same case, lets `later` stand for these failures too.
    void passOnTo(Failure& later) const;
    /// Whether a failure has come since the elements were last replaced, collected or not.
    bool concernsPresentValues() const { return state_ != State::Sound; }
    /// Every element has a new value. The failures can still be asked for.
    void heal() { state_.store(State::Sound, std::memory_order_release); }

    // Both collect the failures.
    BRerror takeCode();
    const char* takeLog();

private:
    enum class State : uint8_t {
        Sound,
        Spoiled,
        Cleared, ///< The program has taken the code, and may use the stream again.
    };

    mutable std::mutex mutex_;
    std::atomic<State> state_ = State::Sound;
    BRerror code_ = BR_NO_ERROR;
    std::optional<Failure> cause_; ///< It stands for all that have come since the stream was sound.
    FailureIds uncollected_;
    std::vector<std::string> log_;
    std::string takenLog_;
};

} // namespace brook::runtime::graph
