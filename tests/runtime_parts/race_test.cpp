#include "kernel/tuning/race.h"

#include <gtest/gtest.h>

#include <functional>

namespace brook::runtime {
namespace {

struct Result {
    bool challengerWon;
    int callsOfChallenger;
};

/// `secondsOf` is given whose turn it is, and the call's number.
Result raceWith(double usual, const std::function<double(bool isChallenger, int call)>& secondsOf) {
    Race race(usual);
    int calls = 0;
    for (int call = 0;; ++call) {
        calls += race.isChallengersTurn();
        if (const auto won = race.add(secondsOf(race.isChallengersTurn(), call)))
            return {*won, calls};
    }
}

TEST(Race, TheFasterWinsButNotByAHair) {
    const auto atShare = [](double share) {
        return raceWith(0.001, [&](bool isChallenger,
                                   int) { return isChallenger ? 0.001 * share : 0.001; })
            .challengerWon;
    };
    EXPECT_TRUE(atShare(0.9));
    EXPECT_FALSE(atShare(0.99));
    EXPECT_FALSE(atShare(1.1));
}

TEST(Race, AVerySlowChallengerGetsOneCall) {
    const Result result =
        raceWith(0.1, [](bool isChallenger, int) { return isChallenger ? 5 : 0.1; });
    EXPECT_FALSE(result.challengerWon);
    EXPECT_EQ(result.callsOfChallenger, 1);
}

TEST(Race, ASlowChallengerGetsTwo) {
    EXPECT_EQ(raceWith(0.001, [](bool isChallenger, int) { return isChallenger ? 0.01 : 0.001; })
                  .callsOfChallenger,
              2);
}

TEST(Race, AColdStartAndOneInterruptionDecideNothing) {
    const auto seconds = [](bool isChallenger, int call) {
        return (isChallenger ? 80e-6 : 100e-6) + (call == 0 || call == 9 ? 500e-6 : 0);
    };
    EXPECT_TRUE(raceWith(100e-6, seconds).challengerWon);
}

TEST(Race, CallsThatAlternateInWeightFavourNeither) {
    const auto seconds = [](bool isChallenger, int call) {
        return (call % 2 ? 0.003 : 0.001) * (isChallenger ? 1.1 : 1);
    };
    EXPECT_FALSE(raceWith(0.002, seconds).challengerWon);
}

} // namespace
} // namespace brook::runtime
