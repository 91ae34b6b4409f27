// How many launches and how much memory chains of calls take.
#include "fixture.h"

#include <brook/algorithms.h>

#include <chrono>
#include <cmath>
#include <numeric>

namespace {

using brook::Shape;
using testing::Each;
using testing::HasSubstr;

/// Few enough for a sum to take one launch.
constexpr int count = 256;
constexpr int64_t streamBytes = count * sizeof(float);

FloatStream filled(float value, const Shape& shape = Shape(count)) {
    const FloatStream stream(shape);
    stream.read(Floats(stream.size(), value));
    return stream;
}

FloatStream blank(const Shape& shape = Shape(count)) { return FloatStream(shape); }

FloatStream counting(const Shape& shape) {
    Floats values(blank(shape).size());
    std::iota(values.begin(), values.end(), 0.0F);
    return streamOf(shape, values);
}

TEST_F(Fusion, MapsAndASumTakeOneLaunchAndNoMemory) {
    const FloatStream x = filled(1);
    startCounting();
    const FloatStream a = blank(), b = blank(), c = blank();
    scale(2, x, a);
    scale(3, a, b);
    scale(5, b, c);
    scale(7, c, c);
    EXPECT_EQ(launches(), 0);
    float total = 0;
    sum(c, total);
    brook::finish();
    EXPECT_EQ(total, 210 * count);
    EXPECT_EQ(launches(), 1);
    EXPECT_EQ(newBytes(), 0);
}

TEST_F(Fusion, TheLibrarysElementwiseFunctionsJoinIn) {
    const FloatStream a = blank(), b = blank(), c = blank();
    const brook::Stream<int> numbers{count};
    brook::iota(numbers);
    brook::convert(numbers, a);
    brook::fill(b, 0);
    brook::uniform(c, 1, 1, std::nextafter(1.0F, 2.0F));
    accumulate(a, b);
    accumulate(c, b);
    brook::copy(b, a);
    EXPECT_EQ(launches(), 0);
    float total = 0;
    sum(a, total);
    EXPECT_EQ(total, count * (count + 1) / 2.0F);
    EXPECT_EQ(launches(), 1);
}

TEST_F(Fusion, ATemporaryKeepsItsValueWhenItsInputChanges) {
    const FloatStream x = filled(1), a = blank(), b = blank(), result = blank();
    scale(2, x, a);
    scale(3, a, b);
    scale(5, b, result);
    EXPECT_THAT(contentsOf(result), Each(30));
    x.domain(Shape(3), Shape(4)).read(Floats{9}.data());
    EXPECT_THAT(contentsOf(b), Each(6));
    EXPECT_EQ(contentsOf(x)[2], 1);
    x.read(Floats(count, 8));
    EXPECT_THAT(contentsOf(a), Each(2));
}

TEST_F(Fusion, FinishAndIsSyncStoreTheirStream) {
    const FloatStream x = filled(1), a = blank(), b = blank();
    startCounting();
    scale(2, x, a);
    scale(2, a, b);
    b.finish();
    EXPECT_EQ(launches(), 1);
    EXPECT_EQ(newBytes(), streamBytes);
    a.isSync();
    EXPECT_EQ(launches(), 2);
    EXPECT_THAT(contentsOf(a), Each(2));
    EXPECT_THAT(contentsOf(b), Each(4));
    EXPECT_EQ(launches(), 2);
}

TEST_F(Fusion, FinishingEverythingStoresWhatNothingHasRead) {
    const FloatStream x = filled(1), a = blank(), b = blank();
    startCounting();
    scale(2, x, a);
    scale(2, a, b);
    brook::finish();
    EXPECT_EQ(newBytes(), streamBytes);
    EXPECT_THAT(contentsOf(b), Each(4));
    EXPECT_EQ(launches(), 1);
}

TEST_F(Fusion, AHeavyKernelIsNotHeldBack) {
    heavy(2, filled(1), blank());
    EXPECT_EQ(launches(), 1);
}

TEST_F(Fusion, AnOutputThatNothingCanReadIsNotComputed) {
    scale(2, filled(1), blank());
    brook::finish();
    EXPECT_EQ(launches(), 0);
    EXPECT_EQ(newBytes(), 0);
}

TEST_F(Fusion, EveryIterationOfATimingLoopRuns) {
    const FloatStream x = filled(1), a = blank(), b = blank(), c = blank();
    const std::function<void()> turns[] = {
        [&] { scale(2, x, a); }, [&] { scale(2, x, a), scale(2, a, b); },
        [&] { split(x, a, b), scale(2, a, c), b.read(Floats(count)); },
        [&] { brook::fill(a, 0), accumulate(x, a); },
        [&] { a.read(Floats(count)), accumulate(x, a); }};
    for (const auto& turn : turns) {
        startCounting();
        for (int repeat = 0; repeat < 10; ++repeat) turn();
        brook::finish();
        EXPECT_EQ(launches(), 10) << "loop " << &turn - turns;
    }
}

TEST_F(Fusion, ErrorRunsWhatItsStreamWaitsFor) {
    const FloatStream x = filled(1), a = blank(), b = blank();
    startCounting();
    scale(2, x, a);
    scale(2, a, b);
    EXPECT_EQ(b.error(), BR_NO_ERROR);
    EXPECT_EQ(launches(), 1);
    EXPECT_EQ(a.error(), BR_NO_ERROR);
    EXPECT_EQ(newBytes(), streamBytes);
}

TEST_F(Fusion, SiblingsShareALaunch) {
    const FloatStream x = filled(1), a = blank(), b = blank();
    scale(2, x, a);
    scale(3, x, b);
    EXPECT_THAT(contentsOf(a), Each(2));
    EXPECT_THAT(contentsOf(b), Each(3));
    EXPECT_EQ(launches(), 1);
}

TEST_F(Fusion, ATemporaryOfALaterCallIsNoSibling) {
    const FloatStream state = filled(1), temporary = blank();
    scale(2, state, state);
    scale(3, state, temporary);
    startCounting();
    float total = 0;
    sum(temporary, total);
    EXPECT_EQ(total, 6 * count);
    EXPECT_EQ(newBytes(), 0);
}

TEST_F(Fusion, PartialReductionsTakeResizedInputs) {
    const FloatStream matrix = filled(2, Shape(4, 64)), row = counting(Shape(1, 64));
    const FloatStream rows = filled(0, Shape(4, 1)), columns = filled(0, Shape(1, 64));
    startCounting();
    const FloatStream first = blank(Shape(4, 64)), second = blank(Shape(4, 64));
    scale(1, matrix, first);
    accumulate(row, first);
    sum(first, rows);
    scale(3, row, second);
    sum(second, columns);
    brook::finish();
    EXPECT_EQ(launches(), 2);
    EXPECT_EQ(newBytes(), 0);
    EXPECT_THAT(contentsOf(rows), Each(2 * 64 + 63 * 32));
    EXPECT_EQ(contentsOf(columns)[5], 4 * 3 * 5);
}

TEST_F(Fusion, AReductionsOnlyInputMayRepeat) {
    const Shape shape(64, 4096);
    for (const Shape& own : {Shape(1, 1), Shape(64, 1), Shape(1, 4096)}) {
        const FloatStream repeated = blank(shape), columns = blank(Shape(1, 4096));
        scale(2, filled(1, own), repeated);
        float total = 0;
        sum(repeated, total);
        EXPECT_EQ(total, 2 * 64 * 4096);
        scale(3, filled(1, own), repeated);
        sum(repeated, columns);
        EXPECT_THAT(contentsOf(columns), Each(3 * 64));
    }
}

TEST_F(Fusion, ACheapProducerRunsInItsGathersAndResizes) {
    const FloatStream x = counting(Shape(2, 3)), a = blank(Shape(2, 3)),
                      smoothed = blank(Shape(2, 3));
    scale(4, x, a);
    smooth(a, smoothed);
    EXPECT_EQ(contentsOf(smoothed), (Floats{4, 7, 10, 10, 13, 16}));
    EXPECT_EQ(launches(), 1);

    startCounting();
    const FloatStream b = blank(Shape(2, 3)), wide = blank(Shape(1, 6));
    scale(2, x, b);
    scale(3, b, wide);
    EXPECT_EQ(contentsOf(wide), (Floats{0, 0, 6, 6, 12, 12}));
    EXPECT_EQ(launches(), 1);
}

TEST_F(Fusion, AValueThatIsUsedTwiceIsStoredTheSecondTime) {
    const FloatStream a = blank();
    scale(2, filled(1), a);
    float total = 0;
    for (int round = 0; round < 2; ++round) sum(a, total);
    startCounting();
    EXPECT_THAT(contentsOf(a), Each(2));
    EXPECT_EQ(launches(), 0);
    EXPECT_EQ(total, 2 * count);
}

TEST_F(Fusion, ALongLoopRunsInConstantMemory) {
    const int calls = device().memoryKind() == brook::detail::OpenClMemory ? 1 << 14 : 1 << 20;
    const FloatStream one = filled(1), total = filled(0);
    startCounting();
    int64_t mostBytes = 0;
    for (int call = 0; call < calls; ++call) {
        accumulate(one, total);
        mostBytes = std::max(mostBytes, newBytes());
    }
    EXPECT_THAT(contentsOf(total), Each(calls));
    EXPECT_EQ(launches(), calls / 16);
    EXPECT_EQ(mostBytes, 0);
}

TEST_F(Fusion, TheStateOfALoopKeepsNoOldStreamsAlive) {
    const FloatStream step = filled(1), state = blank();
    scale(0, step, state);
    float total = 0;
    for (int turn = 0; turn < 10; ++turn) {
        accumulate(step, state);
        scale(2, step, step);
        sum(step, total);
        EXPECT_LE(newBytes(), 3 * streamBytes);
    }
    EXPECT_THAT(contentsOf(state), Each(1023));
}

TEST_F(Fusion, OldInputsAreNotKeptWithoutBound) {
    constexpr int large = 1 << 22;
    const Floats ones(large, 1);
    const FloatStream next = blank(Shape(large)), total = blank(Shape(large));
    int64_t mostBytes = 0;
    for (int round = 0; round < 14; ++round) {
        next.read(ones);
        accumulate(next, total);
        mostBytes = std::max(mostBytes, newBytes());
    }
    EXPECT_EQ(contentsOf(total), Floats(large, 14));
    EXPECT_LE(mostBytes, 5 * large * int64_t{sizeof(float)});
}

TEST_F(Fusion, ManyInputsAndManyTemporariesAreSplitUp) {
    std::vector<FloatStream> level;
    for (int index = 0; index < 256; ++index) level.push_back(filled(1));
    float expected = 1;
    for (; level.size() > 1; level.resize(level.size() / 2)) {
        for (size_t index = 0; index < level.size() / 2; ++index) {
            const FloatStream mixed = blank();
            mix(level[2 * index], level[2 * index + 1], mixed);
            level[index] = mixed;
        }
        expected = 0.5F * expected + 0.37F * expected + 0.1F;
    }
    EXPECT_THAT(contentsOf(level[0]), Each(expected));
    EXPECT_LT(launches(), 200);
}

TEST_F(Fusion, ErrorsComeAtTheirCall) {
    const FloatStream a = blank();
    scale(2, filled(1), a);
    EXPECT_THROW(scale(2, blank(Shape(0)), a), brook::RuntimeError);
    EXPECT_THROW(split(a, a, blank(Shape(3))), brook::RuntimeError);
    EXPECT_EQ(launches(), 0);
    EXPECT_EQ(a.error(), BR_ERROR_INVALID_PARAMATER);
    EXPECT_THAT(contentsOf(a), Each(2));
}

TEST_F(Fusion, CanBeTurnedOff) {
    settings() = brook::runtime::FusionOptions::parse("0");
    const FloatStream a = blank();
    EXPECT_EQ(newBytes(), streamBytes);
    ramp(a);
    EXPECT_EQ(launches(), 1);
    EXPECT_THROW(brook::runtime::FusionOptions::parse("yes"), brook::runtime::Failure);
}

TEST_F(Fusion, AShortProgramCompilesNothing) {
    settings() = {};
    const Shape shape(1 << 20);
    const FloatStream a = blank(shape), b = blank(shape);
    ramp(a);
    keepPositive(a, b);
    b.finish();
    EXPECT_EQ(launches(), compiles() ? 2 : 1);
}

TEST_F(Fusion, AChainThatKeepsComingBackIsCompiledInTheBackground) {
    settings() = {};
    const Shape shape(1 << 20);
    const FloatStream x = filled(1, shape), a = blank(shape), b = blank(shape);
    const auto giveUp = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    do {
        startCounting();
        mix(x, x, a);
        mix(a, a, b);
        b.finish();
    } while (launches() > 1 && std::chrono::steady_clock::now() < giveUp);
    EXPECT_EQ(launches(), 1);
    const float first = 0.5F + 0.37F + 0.1F;
    EXPECT_EQ(contentsOf(b), Floats(b.size(), 0.5F * first + 0.37F * first + 0.1F));
}

TEST_F(Fusion, ExplainsItself) {
    settings() = brook::runtime::FusionOptions::parse("always,explain");
    const FloatStream x = filled(1), a = blank(), b = blank();
    const std::string told = errorsOf([&] {
        scale(2, x, a);
        mix(a, x, b);
        scale(2, b.domain(Shape(0), Shape(4)), a);
        heavy(1, a, b);
    });
    EXPECT_THAT(told, HasSubstr("mix is stored before scale: a domain of its output is read\n"));
    EXPECT_THAT(told, HasSubstr("scale + mix ran as one launch, which left 1024 bytes unstored\n"));
    EXPECT_THAT(told, HasSubstr("heavy is not held back: it has a loop that is long"));
}

} // namespace
