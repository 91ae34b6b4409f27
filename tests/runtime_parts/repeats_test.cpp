#include "device/cuda/repeats.h"

#include <gtest/gtest.h>

#include <random>

namespace {

using brook::runtime::cuda::Repeats;

/// A launch is one byte.
struct Recorder final : Repeats::Target {
    std::vector<std::byte> run;
    std::vector<std::byte> graph;
    size_t singles = 0;
    bool canRecord = true;

    void launch(Repeats::Bytes launch) override {
        run.push_back(launch[0]);
        ++singles;
    }
    bool record(std::span<const Repeats::Bytes> launches) override {
        graph.clear();
        for (const Repeats::Bytes launch : launches) graph.push_back(launch[0]);
        return canRecord;
    }
    void replay() override { run.insert(run.end(), graph.begin(), graph.end()); }
};

struct RepeatedLaunches : testing::Test {
    Recorder recorder;
    Repeats repeats{recorder};
    std::vector<std::byte> given;

    void loop(size_t period, size_t count) {
        for (size_t index = 0; index < count; ++index)
            repeats.launch({&given.emplace_back(static_cast<std::byte>(index % period)), 1});
    }
};

TEST_F(RepeatedLaunches, GoAsGraphsOnceTheyHaveRepeated) {
    loop(3, 3);
    repeats.flush();
    loop(3, 10000);
    repeats.flush();
    EXPECT_EQ(recorder.run, given);
    EXPECT_LT(recorder.singles, 600);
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
        loop(period, random() % 2000);
        if (random() % 2) continue;
        repeats.flush();
        ASSERT_EQ(recorder.run.size(), given.size());
    }
    repeats.flush();
    EXPECT_EQ(recorder.run, given);
    EXPECT_LT(recorder.singles, given.size());
}

} // namespace
