#include "kernels.h"
#include "numbers.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace {

using brook::Stream;

void testOperator(brook::Operator op, const std::function<Number(Number, Number)>& join) {
    forEach(casesAround({32, 64, 1024, 4096, 8192}), [&](const Type& type, const Case& each) {
        Numbers values = type.random(each.size(), op >= brook::Minimum ? 30000 : 1);
        if (op == brook::Times) std::ranges::replace(values, 0, 1);
        if (op == brook::Times && type.highest > 1 && !values.empty())
            values[values.size() / 2] = 3;
        Numbers inclusive(each.size());
        Numbers exclusive(each.size());
        for (const auto& line : each.lines()) {
            Number total = std::array<Number, 4>{0, 1, type.highest, type.lowest}[op];
            for (const size_t index : line) {
                exclusive[index] = type.cast(total);
                inclusive[index] = type.cast(total = join(total, values[index]));
            }
        }
        const stream from = each.make(type, values);
        const stream to = each.make(type);
        brook::inclusiveScan(from, to, op, each.dimension);
        EXPECT_TRUE(holds(to, inclusive));
        brook::exclusiveScan(from, from, op, each.dimension);
        EXPECT_TRUE(holds(from, exclusive));
    });
}

TEST(Scan, Sums) { testOperator(brook::Plus, std::plus()); }
TEST(Scan, Products) { testOperator(brook::Times, std::multiplies()); }
TEST(Scan, Minima) {
    testOperator(brook::Minimum, [](Number a, Number b) { return std::min(a, b); });
}
TEST(Scan, Maxima) {
    testOperator(brook::Maximum, [](Number a, Number b) { return std::max(a, b); });
}

// It is long enough for a CPU's rounds, and for its stores to bypass the caches.
template <typename T> void testLongLine() {
    std::vector<T> values(4096 * 4097 + 1);
    for (size_t index = 0; index < values.size(); ++index)
        values[index] = static_cast<T>(index % 7 % 2);
    const Stream<T> all{values.size()};
    all.read(values);
    brook::inclusiveScan(all, all);
    std::vector<T> got(values.size());
    all.write(got);
    std::inclusive_scan(values.begin(), values.end(), values.begin());
    EXPECT_TRUE(got == values);
}

TEST(Scan, TilesOfTiles) {
    testLongLine<int>();
    testLongLine<float>();
}

// A total of zero must not be taken for one that is still to come.
TEST(Scan, TilesWhoseTotalsAreZero) {
    const size_t length = 4096 * 258;
    std::vector<long> values(2 * length);
    for (size_t index = 0; index < values.size(); index += 4096 * 3) values[index] = 5;
    for (size_t index = 9; index < values.size(); index += 4096 * 3) values[index] = -5;
    values[length - 20'000] = 1L << 32;
    const Stream<long> lines{2, length};
    lines.read(values);
    brook::inclusiveScan(lines, lines, brook::Plus, 1);
    std::vector<long> got(values.size());
    lines.write(got);
    for (const auto line : {std::span(values).first(length), std::span(values).last(length)})
        std::inclusive_scan(line.begin(), line.end(), line.begin());
    EXPECT_TRUE(got == values);
}

TEST(Scan, FloatsHaveTheBitsOfTheReferenceBackEnd) {
    const auto compute = [] {
        const Stream<float> values{300007};
        brook::normal(values, 1);
        brook::inclusiveScan(values, values);
        return contentsOf(values);
    };
    if (std::string_view(brook::deviceName()).starts_with("reference"))
        GTEST_SKIP() << "it is the yardstick";
    const Numbers own = compute();
    unsigned count = 0;
    brook::Device* earlier = brook::useDevices(brook::getDevices("reference", &count), 1, nullptr);
    EXPECT_TRUE(own == compute());
    brook::useDevices(earlier, 1, nullptr);
}

template <typename T> Stream<T> streamOf(const Case& each, const std::vector<T>& values) {
    const Stream<T> made = each.make(brook::detail::elementTypeOf<T>());
    made.read(values);
    return made;
}

template <typename T> std::vector<T> elementsOf(const Stream<T>& given) {
    std::vector<T> values(given.size());
    given.write(values);
    return values;
}

TEST(Scan, AKernelThatDoesNotCommute) {
    for (const Case& each : casesAround({64})) {
        std::vector<Step> steps;
        for (uint index = 0; index < each.size(); ++index)
            steps.push_back({2 * index + 3, index % 5, 1});
        const Stream<Step> from = streamOf(each, steps);
        const Stream<Step> to = streamOf(each, steps);
        brook::inclusiveScan(from, to, compose, each.dimension);
        brook::exclusiveScan(from, from, compose, Step{1, 9, 0}, each.dimension);
        const std::vector<Step> inclusive = elementsOf(to);
        const std::vector<Step> exclusive = elementsOf(from);
        for (const auto& line : each.lines()) {
            uint fromZero = 0;
            uint fromNine = 9;
            for (const size_t index : line) {
                ASSERT_EQ(exclusive[index].offset, fromNine) << index << " of " << each.size();
                fromZero = fromZero * steps[index].factor + steps[index].offset;
                fromNine = fromNine * steps[index].factor + steps[index].offset;
                ASSERT_EQ(inclusive[index].offset, fromZero) << index << " of " << each.size();
            }
        }
    }
}

TEST(Scan, KernelsThatAccumulate) {
    const Case three{Shape(3)};
    const Stream<long> sums{3};
    brook::exclusiveScan(streamOf<int>(three, {2, 3, 4}), sums, sumOfSquares, 100);
    EXPECT_TRUE(holds(sums, {100, 104, 113}));

    const Stream<int2> bits = streamOf<int2>(three, {{1, -1}, {3, 1}, {0, 0}});
    brook::exclusiveScan(bits, bits, parity, int2(8, 0));
    EXPECT_TRUE(elementsOf(bits) == (std::vector<int2>{{8, 0}, {9, -1}, {10, -2}}));

    const Stream<float2> ranges = streamOf<float2>(three, {{2, 2}, {1, 1}, {5, 5}});
    brook::inclusiveScan(ranges, ranges, range);
    EXPECT_TRUE(elementsOf(ranges) == (std::vector<float2>{{2, 2}, {1, 2}, {1, 5}}));
}

TEST(Scan, KernelsThatCannotScanAreRefused) {
    const Stream<float> values{3};
    EXPECT_EQ(failureOf([&] { brook::inclusiveScan(values, values, twice); }),
              "inclusiveScan: 'kernel' must be a reduction");
    EXPECT_THAT(failureOf([&] { brook::inclusiveScan(values, Stream<float2>{3}, rangeOfOne); }),
                testing::HasSubstr("accumulates in several ways"));
}

} // namespace
