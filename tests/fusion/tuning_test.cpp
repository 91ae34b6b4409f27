#include "../runtime/fresh_process.h"
#include "fixture.h"

#include <numeric>
#include <thread>

namespace {

using brook::runtime::tuningOptions;

/// Makes one call again and again, and checks every result, whichever candidate gave it.
class Tuning : public Fusion {
protected:
    static constexpr int width = 1024;

    void SetUp() override {
        Fusion::SetUp();
        settings() = {};
        tuningOptions() = {.explains = true, .recallsWinners = false};
    }
    void TearDown() override { tuningOptions() = {}; }

    struct Caller {
        int height;
        brook::Stream<int> input{height, width};
        brook::Stream<int> output{height, width};

        explicit Caller(int height) : height(height) {
            std::vector<int> values(input.size());
            std::iota(values.begin(), values.end(), 0);
            input.read(values.data());
        }

        void callAndCheck(int radius) const {
            windowSum(radius, input, output);
            const int y = height / 2;
            std::vector<int> row(width);
            output.domain(brook::Shape(y, 0), brook::Shape(y + 1, width)).write(row.data());
            for (const int x : {0, 1, 500, width - 2, width - 1}) {
                int expected = 0;
                for (int dx = -radius; dx <= radius; ++dx)
                    expected += (y + 1) * width + std::clamp(x + dx, 0, width - 1);
                ASSERT_EQ(row[x], expected) << "at " << x << " with radius " << radius;
            }
        }
    };

    /// A GPU needs more work than a CPU for a call to outlast its launch.
    static int usualHeight() { return device().isGpu() ? 8192 : 200; }

    /// An OpenCL device that an earlier test has joined to its own queue times no call.
    static void inFreshProcess(const std::function<void()>& body) {
        expectWith("BRT_TUNING", "1", body, testing::_);
    }

    /// Gives whether a race was reported before the patience ran out.
    static bool repeatUntilRaced(const std::function<void()>& call) {
        const std::string wanted = compiles() ? "positions: specialised" : "positions: general";
        const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(2);
        while (std::chrono::steady_clock::now() < end && !HasFailure()) {
            testing::internal::CaptureStderr();
            for (int round = 0; round < 20; ++round) call();
            if (testing::internal::GetCapturedStderr().find(wanted) != std::string::npos)
                return true;
        }
        return false;
    }
};

TEST_F(Tuning, CodeForOneValueOfAConstantIsNotUsedForAnother) {
    if (device().name().find("x86-64-v") == std::string::npos && !compiles())
        GTEST_SKIP() << "it has one variant";
    inFreshProcess([] {
        const Caller caller(usualHeight());
        ASSERT_TRUE(repeatUntilRaced([&] { caller.callAndCheck(2); }));
        for (int round = 0; round < 200; ++round) caller.callAndCheck(round < 100 ? 2 : round % 4);
    });
}

TEST_F(Tuning, ThreadsMayShareASite) {
    tuningOptions().explains = false;
    inFreshProcess([] {
        const auto end =
            std::chrono::steady_clock::now() + device().patience() + std::chrono::seconds(1);
        std::vector<std::jthread> threads;
        for (int thread = 0; thread < 3; ++thread)
            threads.emplace_back([&, radius = thread / 2 + 3] {
                const Caller caller(usualHeight() + 8);
                while (std::chrono::steady_clock::now() < end && !HasFailure())
                    caller.callAndCheck(radius);
            });
    });
}

TEST_F(Tuning, AKernelMayHaveMoreShapesThanSites) {
    for (int round = 0; round < 2; ++round)
        for (int height = 4; height < 104; ++height) Caller(height).callAndCheck(1);
}

} // namespace
