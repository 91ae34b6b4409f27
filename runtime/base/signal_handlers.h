// Drivers that hold LLVM replace the program's signal handlers as they start.
#pragma once

#include <array>
#include <csignal>

namespace brook::runtime {

/// The handlers as they were when it was made.
class SignalHandlers {
public:
    SignalHandlers() {
        for (size_t signal = 1; signal < saved_.size(); ++signal)
            sigaction(static_cast<int>(signal), nullptr, &saved_[signal]);
    }

    void restore() const {
        for (size_t signal = 1; signal < saved_.size(); ++signal) {
            struct sigaction present{};
            sigaction(static_cast<int>(signal), nullptr, &present);
            if (present.sa_handler != saved_[signal].sa_handler)
                sigaction(static_cast<int>(signal), &saved_[signal], nullptr);
        }
    }

private:
    std::array<struct sigaction, 32> saved_{}; ///< All but the real-time signals.
};

} // namespace brook::runtime
