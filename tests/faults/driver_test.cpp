// The runtime on a driver that fails.
#include "child.h"
#include "kernels.h"

#include <fcntl.h>

namespace {

using brook::Shape;
using brook::Stream;
using testing::HasSubstr;

/// A stream, and what it must hold unless an operation that writes it has been reported as failed.
struct Tracked {
    explicit Tracked(const Shape& shape)
        : stream(shape), values(stream.size()), isKnown(!brook::lastError()) {}

    /// Follows an operation that wrote the stream.
    void becomes(Floats result) {
        isKnown = !brook::lastError();
        values = std::move(result);
    }

    void fill(float value) {
        const Floats given(values.size(), value);
        stream.read(given.data());
        becomes(given);
    }

    void incrementFrom(const Tracked& input) {
        increment(input.stream, stream);
        Floats result = input.values;
        for (float& value : result) ++value;
        becomes(result);
    }

    /// The driver fails once only, so a second try must find the data intact.
    void verify() const {
        Floats found = contentsOf(stream);
        if (brook::lastError()) {
            if (!isKnown) return;
            stream.error();
            found = contentsOf(stream);
        }
        EXPECT_EQ(brook::lastError(), BR_NO_ERROR);
        EXPECT_TRUE(isKnown) << "a failed result was handed out";
        EXPECT_TRUE(found == values) << "it holds " << found.at(0) << " and not " << values[0];
    }

    Stream<float> stream;
    Floats values;
    bool isKnown;
};

void computeAndTransfer() {
    for (const int width : {4, 1 << 19}) {
        Tracked a({2, width});
        Tracked b({2, width});
        Tracked c({2, width});
        Tracked zeros({2, width});
        a.fill(5);
        b.incrementFrom(a);
        c.incrementFrom(b);
        c.incrementFrom(c);
        a.fill(7);
        b.stream.domain(Shape(0, 1), Shape(2, 2)).assign(a.stream.domain(Shape(0, 0), Shape(2, 1)));
        Floats patched = b.values;
        if (!patched.empty()) patched[1] = patched[width + 1] = 7;
        const bool wasKnown = b.isKnown;
        b.becomes(patched);
        b.isKnown &= wasKnown;
        for (const Tracked* each : {&c, &b, &a, &zeros}) each->verify();
    }
    const Stream<float> waited{1};
    waited.isSync();
    waited.finish();
    brook::finish();
}

/// Launches that repeat are held back, and go as a graph or when something needs them.
void repeatLaunches() {
    Tracked a(Shape(4));
    Tracked b(Shape(4));
    const int failingCall = std::exchange(driverDouble().failingCall, 0);
    for (int turn = 0; turn < 421; ++turn) {
        if (turn == 260) driverDouble().failingCall = driverDouble().calls + failingCall;
        a.incrementFrom(a);
        b.incrementFrom(b);
    }
    a.verify();
    b.verify();
    if (!driverDouble().failedFunction) {
        EXPECT_GT(driverDouble().graphLaunches, 0);
    }
}

void failEachCallInTurn(const char* backEnd, void (*scenario)()) {
    for (const bool lacksMemory : {false, true}) {
        int call = 0;
        int status = 0;
        while (status == 0) {
            ++call;
            status = inChild(backEnd, [&] {
                dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
                driverDouble().failsForLackOfMemory = lacksMemory;
                driverDouble().failingCall = call;
                scenario();
                if (testing::Test::HasFailure())
                    std::printf("after a fault in %s\n", driverDouble().failedFunction);
            });
        }
        ASSERT_EQ(status, hadNoFault) << "at call " << call;
        EXPECT_GT(call, 40);
    }
}

class Driver : public testing::TestWithParam<const char*> {
protected:
    void SetUp() override {
        if (GetParam() == std::string_view("cuda") && increment.image().file->cudaVersion == 0)
            GTEST_SKIP() << "brcc found no NVRTC";
    }
};
class Cuda : public Driver {};

TEST_P(Driver, AFaultInAnyCallLosesNothingSilently) {
    failEachCallInTurn(GetParam(), computeAndTransfer);
}

TEST_P(Cuda, AFaultLosesNoLaunchThatWasHeldBack) { failEachCallInTurn("cuda", repeatLaunches); }

/// Calls the kernel on fives, over more than one grid holds, and fails one of its two launches.
Stream<float> incrementInPieces(int failingLaunch, bool inPlace) {
    const Shape shape(70000, 1, 1, 1);
    const Stream<float> input = streamOf(shape, Floats(70000, 5));
    const Stream<float> output = inPlace ? input : Stream<float>(shape);
    driverDouble().failingLaunch = failingLaunch;
    EXPECT_THAT(errorsOf([&] {
                    incrementByPlace(input, output);
                    contentsOf(output);
                }),
                HasSubstr(" failed"));
    output.error();
    return output;
}

TEST_P(Driver, ACallInPiecesRunsAgainIfItsInputIsWhole) {
    for (const bool inPlace : {false, true}) {
        const auto body = [&] {
            setenv("BRT_FUSION", "always", 1);
            EXPECT_TRUE(contentsOf(incrementInPieces(inPlace ? 1 : 2, inPlace)) ==
                        Floats(70000, 6));
        };
        EXPECT_EQ(inChild(GetParam(), body), 0) << inPlace;
    }
}

TEST_P(Driver, AnUpdateInPlaceThatRanInPartIsNotRunAgain) {
    const auto body = [] {
        setenv("BRT_FUSION", "always", 1);
        const Stream<float> a = incrementInPieces(2, true);
        EXPECT_THAT(errorsOf([&] { contentsOf(a); }),
                    HasSubstr("the device failed while kernel 'incrementByPlace' was running"));
    };
    EXPECT_EQ(inChild(GetParam(), body), 0);
}

TEST_P(Driver, TheProgramGoesOnWhenTheDeviceIsFull) {
    const auto body = [] {
        driverDouble().memoryBytes = 10 << 20;
        const Floats ones(1 << 20, 1);
        const Stream<float> first = streamOf(Shape(1 << 20), ones);
        Stream<float> second = streamOf(Shape(1 << 20), ones);
        EXPECT_THAT(errorsOf([&] { streamOf(Shape(1 << 20), ones); }), HasSubstr("no memory on "));
        second = {};
        EXPECT_TRUE(contentsOf(streamOf(Shape(1 << 20), ones)) == ones);
        EXPECT_TRUE(contentsOf(first) == ones);
    };
    EXPECT_EQ(inChild(GetParam(), body), hadNoFault);
}

TEST_P(Cuda, AnOldDriverIsNamedWithTheVersionThatIsNeeded) {
    const auto body = [] {
        driverDouble().cudaVersion = 11040;
        const Stream<float> a = streamOf(Shape(1), {3});
        EXPECT_THAT(errorsOf([&] { increment(a, a); }),
                    testing::ContainsRegex(
                        "the driver is for CUDA 11.4, but .*kernels.br was compiled with CUDA 1"));
        a.error();
        EXPECT_EQ(contentsOf(a), Floats{3});
    };
    EXPECT_EQ(inChild("cuda", body), hadNoFault);
}

TEST(OpenCl, ADeviceWithoutDoublesRefusesThem) {
    const auto body = [] {
        driverDouble().hasDoubles = false;
        const Stream<float> a{1};
        EXPECT_THAT(errorsOf([&] { widen(a, Stream<double>{1}); }),
                    HasSubstr("it uses doubles, which opencl: Double lacks"));
        increment(a, a);
        EXPECT_EQ(contentsOf(a), Floats{1});
    };
    EXPECT_EQ(inChild("opencl", body), hadNoFault);
}

TEST(OpenCl, AnUpdateInPlaceThatMayHaveRunIsNotRunAgain) {
    const auto body = [] {
        const Floats fives(1 << 20, 5);
        const Stream<float> a = streamOf(Shape(1 << 20), fives);
        increment(a, a);
        EXPECT_EQ(contentsOf(a).at(0), 6);
        increment(a, a);
        constexpr int callsToLaunch = 4; // Three arguments, and the kernel.
        driverDouble().failingCall = driverDouble().calls + callsToLaunch + 1;
        driverDouble().failingCount = 2;
        EXPECT_THAT(errorsOf([&] { contentsOf(a); }),
                    HasSubstr("clEnqueueMarkerWithWaitList failed"));
        a.error();
        EXPECT_THAT(errorsOf([&] { contentsOf(a); }),
                    HasSubstr("the device failed while kernel 'increment' was running"));
        a.read(fives.data());
        increment(a, a);
        EXPECT_EQ(contentsOf(a).at(0), 6);
    };
    EXPECT_EQ(inChild("opencl", body), 0);
}

TEST(Default, IsTheCpuWhenTheDriversAreBroken) {
    const auto body = [] {
        driverDouble().failingCall = 1;
        setenv("OCL_ICD_VENDORS", "/dev/null", 1);
        EXPECT_THAT(brook::deviceName(), testing::StartsWith("cpu: "));
    };
    EXPECT_EQ(inChild("", body), 0);
}

INSTANTIATE_TEST_SUITE_P(Faults, Driver, testing::Values("cuda", "opencl"));
INSTANTIATE_TEST_SUITE_P(Faults, Cuda, testing::Values("cuda"));

} // namespace
