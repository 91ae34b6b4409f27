#include "kernel/tuning/race.h"

#include <algorithm>

namespace brook::runtime {
namespace {

/// Short calls are noisier and cheaper, so they get more rounds.
constexpr double secondsOfRace = 0.02;
constexpr double fewestRounds = 2;
constexpr double mostRounds = 8;
/// A smaller lead may be noise.
constexpr double winningShare = 0.975;
constexpr double hopelessShare = 1.4;
/// What one call may lose to page faults, or to a driver that is busy with another thread.
constexpr double longestHiccup = 0.2;

} // namespace

Race::Race(double leaderSeconds)
    : leaderSeconds_(leaderSeconds),
      rounds_(static_cast<int>(
          std::clamp(secondsOfRace / (callsInRound * leaderSeconds), fewestRounds, mostRounds))) {}

std::optional<bool> Race::add(double seconds) {
    if (isChallengersTurn()) bestCall_ = std::min(bestCall_, seconds);
    thisRound_[isChallengersTurn() ? 0 : 1] += seconds;
    ++calls_;
    const bool isFarBehind = bestCall_ > 2 * leaderSeconds_ + (calls_ == 1 ? longestHiccup : 0);
    if (calls_ <= callsInRound / 2 && isFarBehind) {
        bestRound_ = {2 * bestCall_, 2 * leaderSeconds_};
        return false;
    }
    if (calls_ % callsInRound != 0) return std::nullopt;
    for (size_t side = 0; side < 2; ++side)
        bestRound_[side] = std::min(bestRound_[side], thisRound_[side]);
    thisRound_ = {};
    const auto [challenger, leader] = bestRound_;
    if (2 * bestCall_ > hopelessShare * leader) return false;
    if (calls_ < rounds_ * callsInRound) return std::nullopt;
    return challenger < winningShare * leader;
}

} // namespace brook::runtime
