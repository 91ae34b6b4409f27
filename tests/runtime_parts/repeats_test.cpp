#include "device/cuda/repeats.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace {

using brook::runtime::cuda::Repeats;

/// A function and an argument.
using Launch = std::array<std::byte, 2>;

struct Recorder final : Repeats::Target {
    std::vector<Launch> run;
    std::vector<Launch> graph;
    size_t singles = 0;
    size_t updates = 0;
    bool canRecord = true;

    void launch(Repeats::Bytes launch) override {
        run.push_back({launch[0], launch[1]});
        ++singles;
    }
    bool record(std::span<const Repeats::Bytes> launches) override {
        graph.clear();
        for (const Repeats::Bytes launch : launches) graph.push_back({launch[0], launch[1]});
        return canRecord;
    }
    void update(size_t index, Repeats::Bytes launch) override {
        graph.at(index)[1] = launch[1];
        ++updates;
    }
    void replay() override { run.insert(run.end(), graph.begin(), graph.end()); }
};

struct RepeatedLaunches : testing::Test {
    Recorder recorder;
    Repeats repeats{recorder, 1};
    std::vector<Launch> given;

    /// The argument changes after every `steady` launches.
    void loop(size_t period, size_t count, size_t steady = SIZE_MAX) {
        for (size_t index = 0; index < count; ++index)
            repeats.launch(given.emplace_back(Launch{static_cast<std::byte>(index % period),
                                                     static_cast<std::byte>(index / steady)}));
    }
};

TEST_F(RepeatedLaunches, MayChangeTheirArguments) {
    for (const size_t period : {3, 7, 45}) {
        recorder.singles = 0;
        loop(period, 10000, period);
        repeats.flush();
        EXPECT_EQ(recorder.run, given);
        EXPECT_LT(recorder.singles, 1000) << period;
    }
}

TEST_F(RepeatedLaunches, GoAsGraphsOnceTheyHaveRepeated) {
    loop(3, 3);
    repeats.flush();
    loop(3, 10000);
    repeats.flush();
    EXPECT_EQ(recorder.run, given);
    EXPECT_LT(recorder.singles, 600);
    EXPECT_EQ(recorder.updates, 0);
}

TEST_F(RepeatedLaunches, MayHaveAWaitBetweenTheirRounds) {
    for (int round = 0; round < 1000; ++round) {
        loop(10, 10);
        repeats.flush();
    }
    EXPECT_EQ(recorder.run, given);
    EXPECT_LT(recorder.singles, 600);
}

TEST_F(RepeatedLaunches, KeepTheirOrderWhateverBreaksThePattern) {
    std::mt19937 random(1);
    for (int round = 0; round < 500; ++round) {
        recorder.canRecord = random() % 4 > 0;
        const size_t period = 1 + random() % 50;
        const size_t count = random() % 2000;
        loop(period, count, 1 + random() % 500);
        if (random() % 2) continue;
        repeats.flush();
        ASSERT_EQ(recorder.run.size(), given.size());
    }
    repeats.flush();
    EXPECT_EQ(recorder.run, given);
    EXPECT_LT(recorder.singles, given.size());
}

} // namespace
