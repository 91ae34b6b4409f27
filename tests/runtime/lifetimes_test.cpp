#include "fresh_process.h"
#include "kernels.h"
#include "streams.h"

#include <fstream>
#include <future>
#include <sys/resource.h>

namespace {

using brook::Shape;
using brook::Stream;

const int largeEnoughToQueue = large(1 << 21);

TEST(Lifetimes, StreamsPassFromThreadToThread) {
    std::vector<std::future<Stream<float>>> made;
    for (int thread = 0; thread < 8; ++thread)
        made.push_back(std::async(std::launch::async, [] {
            const Stream<float> stream{largeEnoughToQueue};
            increment(Stream<float>{1}, stream);
            return stream;
        }));
    std::vector<std::future<float>> totals;
    for (auto& each : made)
        totals.push_back(std::async(std::launch::async, [&each] {
            float total = 0;
            sum(each.get(), total);
            return total;
        }));
    for (auto& total : totals) EXPECT_EQ(total.get(), largeEnoughToQueue);
}

struct UsesItsStreamLast {
    ~UsesItsStreamLast() {
        if (stream.size() == 0) return;
        increment(stream, stream);
        std::fprintf(stderr, "%g", contentsOf(stream).back());
    }
    Stream<float> stream;
} global;

void queueIncrementsOf(Stream<float>& stream) {
    for (int call = 0; call < 41; ++call) increment(stream, stream);
}

TEST(Lifetimes, ExitLeavesQueuedWorkToAGlobalsDestructor) {
    const auto body = [] {
        static UsesItsStreamLast shapedAtOnce{Stream<float>{largeEnoughToQueue}};
        queueIncrementsOf(shapedAtOnce.stream);
    };
    expectWith("BRT_FUSION", "1", body, testing::StrEq("42"));
}

TEST(Lifetimes, AGlobalThatIsOlderThanTheCudaDriverOutlivesIt) {
    const auto body = [] {
        global.stream = Stream<float>{largeEnoughToQueue};
        queueIncrementsOf(global.stream);
    };
    if (std::string_view(brook::deviceName()).starts_with("cuda"))
        expectWith("BRT_FUSION", "1", body, testing::HasSubstr("the CUDA driver has shut down"));
    else if (std::getenv("BROOK_TESTS_INTEL_RUNTIME"))
        expectWith("BRT_FUSION", "1", body, testing::HasSubstr("the OpenCL driver has shut down"));
    else
        expectWith("BRT_FUSION", "1", body, testing::StrEq("42"));
}

TEST(Devices, StreamsOfTwoInOneCallAreRefusedAndCanBeCopied) {
    const Stream<float> here = streamOf(Shape(2), {1, 2});
    const bool isOnReference = std::string_view(brook::deviceName()).starts_with("reference");
    brook::Device* own = brook::useDevices(
        brook::getDevices(isOnReference ? "cpu" : "reference", nullptr), 1, nullptr);
    const Stream<float> there = streamOf(Shape(2), {3, 4});
    brook::useDevices(own, 1, nullptr);
    EXPECT_THAT(errorsOf([&] { increment(here, there); }),
                testing::ContainsRegex("'result' is on .*, but an earlier stream is on "));
    there.error();
    EXPECT_EQ(contentsOf(there), (Floats{3, 4}));
    there.assign(here);
    EXPECT_EQ(contentsOf(there), (Floats{1, 2}));
}

size_t processBytes(bool onlyResident) {
    std::array<size_t, 2> pages{};
    std::ifstream("/proc/self/statm") >> pages[0] >> pages[1];
    return pages[onlyResident] * sysconf(_SC_PAGESIZE);
}

TEST(Memory, TheProgramGoesOnWhenTheHostHasNoMore) {
    if (!std::string_view(brook::deviceName()).starts_with("cpu"))
        GTEST_SKIP() << "it needs the cpu back end";
    const auto body = [] {
        const Stream<float> small = streamOf(Shape(1 << 20), Floats(1 << 20, 1));
        const rlimit cap{processBytes(false) + (64 << 20), RLIM_INFINITY};
        ASSERT_EQ(setrlimit(RLIMIT_AS, &cap), 0);
        float total = 0;
        const Stream<float> large{1 << 26};
        large.domain(0, 1).read(&total);
        EXPECT_NE(large.error(), BR_NO_ERROR);
        sum(small, total);
        EXPECT_EQ(total, 1 << 20);
    };
    expectWith("BRT_FUSION", "1", body, testing::HasSubstr("no memory on cpu"));
}

/// These take minutes on some back ends, and 9 GiB.
class Long : public testing::Test {
protected:
    void SetUp() override {
        if (!std::getenv("BROOK_LONG_TESTS")) GTEST_SKIP() << "BROOK_LONG_TESTS is not set";
    }
};

TEST_F(Long, AStreamOfMoreThanFourBillionElements) {
    constexpr int64_t height = 65601;
    constexpr int64_t width = 65539;
    const Stream<unsigned char> a{height, width};
    const Stream<unsigned char> b{height, width};
    stripes(a);
    upsideDown(a, height, b);
    long total = 0;
    sumBytes(b, total);
    long expected = 0;
    for (int64_t y = 0; y < height; ++y) expected += width * (y % 101) + width / 2;
    EXPECT_EQ(total, expected);
    std::vector<unsigned char> corners(2);
    b.domain(Shape(height - 1, width - 2), Shape(height, width)).write(corners);
    EXPECT_THAT(corners, testing::ElementsAre(1, 0));
    b.domain(Shape(0, 0), Shape(1, 2)).write(corners);
    EXPECT_THAT(corners, testing::ElementsAre((height - 1) % 101, (height - 1) % 101 + 1));
}

TEST_F(Long, TenMillionLaunchesLeaveMemoryFlat) {
    const Stream<float> a{16};
    const auto launch = [&](int count) {
        for (int call = 0; call < count; call += 2) {
            const Stream<float> temporary{16};
            increment(a, temporary);
            increment(temporary, a);
        }
        a.finish();
    };
    launch(1'000'000);
    const size_t before = processBytes(true);
    launch(10'000'000);
    EXPECT_LT(processBytes(true), before + (4 << 20));
    EXPECT_EQ(contentsOf(a), Floats(16, 11'000'000));
}

} // namespace
