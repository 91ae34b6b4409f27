// Decides from the times of real calls whether a challenger is faster than the leader.
#pragma once

#include <array>
#include <cmath>
#include <optional>

namespace brook::runtime {

/// In each round the challenger takes two calls, and then the leader does. So calls that alternate
/// between light and heavy work favour neither. The best round of each counts, since noise only
/// ever adds time.
class Race {
public:
    /// Takes the time of one of the leader's recent calls.
    explicit Race(double leaderSeconds);

    bool isChallengersTurn() const { return calls_ % callsInRound < callsInRound / 2; }
    /// Takes the time of the call whose turn it was. In the end, gives whether the challenger won.
    std::optional<bool> add(double seconds);
    /// Of one call, once it has ended.
    double challengerSeconds() const { return bestRound_[0] / 2; }
    double leaderSeconds() const { return bestRound_[1] / 2; }

private:
    static constexpr int callsInRound = 4;

    double leaderSeconds_;
    int rounds_;
    int calls_ = 0;
    double bestCall_ = HUGE_VAL; ///< The challenger's.
    // The challenger's comes first.
    std::array<double, 2> thisRound_{};
    std::array<double, 2> bestRound_{HUGE_VAL, HUGE_VAL};
};

} // namespace brook::runtime
