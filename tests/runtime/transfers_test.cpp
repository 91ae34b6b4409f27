// Transfers that are large enough to be shared between threads, and to run beside kernels.
#include "streams.h"

#include "kernels.h"

#include <numeric>
#include <thread>

namespace {

using brook::Shape;
using brook::Stream;

Floats ramp(int count, float first) {
    Floats values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

TEST(Transfers, KeepEveryElementAroundTheEdgesOfTheirPieces) {
    for (const int count : {(1 << 20) - 1, 1 << 20, (1 << 20) + 1, (9 << 20) + 77}) {
        const Stream<float> whole{count + 5};
        const Stream<float> part = whole.domain(3, count + 3);
        Floats values = ramp(count, 1);
        part.read(values);
        EXPECT_TRUE(contentsOf(part) == values) << count;
        values.insert(values.begin(), 3, 0);
        values.resize(count + 5);
        EXPECT_TRUE(contentsOf(whole) == values) << count;
    }
}

TEST(Transfers, ComeFromSeveralThreadsAtOnce) {
    constexpr int count = 1 << 22;
    const Floats values = ramp(count, 0);
    const auto roundTrips = [&] {
        for (int round = 0; round < 3; ++round) {
            const Stream<float> stream{count};
            stream.read(values);
            brook::finish();
            EXPECT_TRUE(contentsOf(stream) == values);
        }
    };
    const std::jthread other(roundTrips);
    roundTrips();
}

TEST(Transfers, WaitForTheKernelsThatUseTheirStream) {
    const int count = large(1 << 21);
    constexpr int calls = 40;
    const Stream<float> input{count};
    const Stream<float> busy{count};
    const Stream<float> output{count};
    for (int round = 0; round < 3; ++round) {
        const auto first = static_cast<float>(round * 1000);
        const Floats next = ramp(count, -1);
        input.read(ramp(count, first));
        for (int call = 0; call < calls; ++call) increment(busy, busy);
        increment(input, output);
        input.read(next);
        EXPECT_TRUE(contentsOf(output) == ramp(count, first + 1));
        EXPECT_TRUE(contentsOf(input) == next);
    }
    EXPECT_TRUE(contentsOf(busy) == Floats(count, 3 * calls));
}

} // namespace
