#include "faulty.h"
#include "fresh_process.h"
#include "kernels.h"
#include "streams.h"

#include <brook/algorithms.h>

#include <cmath>

namespace {

using brook::Shape;
using brook::Stream;

/// That BRT_CHECK prints one line, which ends so.
template <typename Body> void expectFinding(const Body& body, const std::string& ending) {
    expectWith("BRT_CHECK", "1", body,
               testing::AllOf(testing::MatchesRegex("brook: check: [^\n]*\n"),
                              testing::EndsWith(ending + '\n')));
}

Stream<int> intsOf(const std::vector<int>& values) {
    const Stream<int> stream{values.size()};
    stream.read(values);
    return stream;
}

TEST(Check, AClampedGatherIsToldOnceAndChangesNoResult) {
    expectFinding(
        [] {
            const Stream<float> a = streamOf({2, 2}, {1, 2, 3, 4});
            nextOne(a, a);
            nextOne(a, a);
            EXPECT_EQ(contentsOf(a), (Floats{2, 2, 4, 4}));
        },
        "faulty.br:4: kernel 'nextOne' at x = 1, y = 0: 'a[0][2]' is outside the shape <2, 2>, so "
        "the gather was clamped");
}

TEST(Check, AnInputThatShrinks) {
    expectFinding(
        [] {
            const Stream<float> longer{8};
            const Stream<float> shorter{2};
            increment(streamOf(Shape(2), {1, 2}), longer);
            increment(longer, shorter);
            increment(longer, shorter);
        },
        "kernel 'increment' shrinks 'a' of shape <8> to <2>, which skips elements; pass a domain "
        "to read a part, or reduce it first");
}

TEST(Check, AScatterOutOfRange) {
    expectFinding([] { placeAt(intsOf({0, 1, -1}), Stream<float2>{3}); },
                  "faulty.br:9: kernel 'placeAt' at x = 2: 'target[-1]' is outside the shape <3>, "
                  "so the scatter was dropped");
}

TEST(Check, TwoPositionsMayWriteOneElementOnlyInDifferentFields) {
    expectFinding([] { placeAt(intsOf({0, 9, 2, 2}), Stream<float2>{4}); },
                  "faulty.br:9: kernel 'placeAt' at x = 3: 'target[2]' is also written at x = 2");
}

TEST(Check, ABarrierOrdersTheWritesOfAGroup) {
    expectWith(
        "BRT_CHECK", "1", [] { inTurn(streamOf(Shape(6), Floats(6)), 1, Stream<float>{6}); },
        testing::IsEmpty());
}

TEST(Check, ADivisionByZeroThatIsNotGuarded) {
    expectFinding(
        [] {
            guardedRatio(streamOf(Shape(2), {0, 1}), streamOf(Shape(1), {0}), Stream<float>{2});
            quotient(intsOf({1, 2, 3}), intsOf({1, 0, 0}), Stream<int>{3});
        },
        "faulty.br:13: kernel 'quotient' at x = 1: a division by zero");
}

TEST(Check, OnlyTheFirstNanIsTold) {
    expectFinding(
        [] {
            const Stream<float> a = streamOf(Shape(4), {2, 3, 1, 0});
            rootOfLess(a, a);
            increment(a, a);
        },
        "faulty.br:20: kernel 'rootOfLess' at x = 2: the first NaN is computed here");
}

TEST(Check, ANanFromTheHostInAReduction) {
    expectFinding([] { sum(streamOf({2, 2}, {1, 2, NAN, 4}), Stream<float>{1, 2}); },
                  "kernels.br:7: kernel 'sum' at x = 0, y = 1: the first NaN is read from 'a'");
}

TEST(Check, AnInputThatWasNeverWritten) {
    expectFinding(
        [] {
            const Stream<float> blank{3};
            const Stream<float> filled{3};
            brook::fill(filled, 0);
            increment(filled, filled);
            increment(blank, filled);
        },
        "kernels.br:3: kernel 'increment' reads 'a' of shape <3>, which was never written");
}

TEST(Check, AStreamWriteOfWhatWasNeverWritten) {
    float value = 1;
    const auto body = [&] { streamWrite(Stream<float>{1}, &value); };
    const std::string line = std::to_string(__LINE__ - 1);
    expectFinding(body, "check_test.cpp:" + line +
                            ": streamWrite reads a stream of shape <1> that was never written");
}

TEST(Check, AReductionThatIsNotAssociative) {
    expectFinding(
        [] {
            float mean = 0;
            halfway(streamOf(Shape(3), {800, 400, 200}), mean);
        },
        "faulty.br:23: kernel 'halfway' at x = 0: it is not associative: 800, 400 and 200 give 400 "
        "from "
        "the left, but 700 from the right");
}

TEST(Check, RoundingAndOrderAreNoFaultOfAReduction) {
    const auto body = [] {
        Floats values(999);
        std::vector<float2> lines;
        for (float& value : values) {
            value = std::sin(static_cast<float>(lines.size()));
            lines.emplace_back(1 + value / 100, value);
        }
        const Stream<float2> stream{lines.size()};
        stream.read(lines);
        compose(stream, Stream<float2>{3});
        sum(streamOf(Shape(999), values), Stream<float>{1});
    };
    expectWith("BRT_CHECK", "1", body, testing::IsEmpty());
}

} // namespace
