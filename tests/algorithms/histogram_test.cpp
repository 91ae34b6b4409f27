#include "numbers.h"

#include <array>
#include <cfloat>
#include <cmath>
#include <span>

namespace {

void testHistogram(const Type& type, const Case& each, int bins, bool hasRange) {
    const Numbers values = type.random(each.size(), bins + 9);
    const Case result = each.withLength(bins);
    const auto from = each.lines();
    const auto to = result.lines();
    Numbers expected(result.size());
    for (size_t line = 0; line < from.size(); ++line) {
        for (const size_t index : from[line]) {
            const Number bin = hasRange ? std::floor((values[index] + 7) / 2) : values[index];
            if (bin >= 0 && bin < bins) ++expected[to[line][static_cast<size_t>(bin)]];
            if (hasRange && type.isFloat && values[index] == 2 * bins - 7)
                ++expected[to[line].back()];
        }
    }
    const stream counts = result.make(typeNamed("int"));
    if (hasRange)
        brook::histogram(each.make(type, values), counts, -7, 2 * bins - 7, each.dimension);
    else
        brook::histogram(each.make(type, values), counts, each.dimension);
    EXPECT_TRUE(holds(counts, expected));
}

TEST(Histogram, CountsEachLine) {
    forEach(casesAround({4096, 65536}), [](const Type& type, const Case& each) {
        testHistogram(type, each, 13, true);
        if (!type.isFloat) testHistogram(type, each, 300, false);
    });
    for (const int bins : {4095, 4096, 4097})
        testHistogram(typeNamed("int"), {Shape(10007)}, bins, false);
}

TEST(Histogram, MoreBinsThanFitInACache) {
    testHistogram(typeNamed("int"), {Shape(300007)}, 524288, false);
    testHistogram(typeNamed("long"), {Shape(327680)}, 600001, false);
    testHistogram(typeNamed("double"), {Shape(270001)}, 524289, true);
}

TEST(Histogram, ManyBinsOfWhichFewAreUsed) {
    constexpr int bins = (1 << 19) + 1;
    const std::array<int, 6> used{0, 16383, 16384, bins - 1, bins, -1};
    std::vector<int> values;
    for (int index = 0; index < 6 * 50001; ++index) values.push_back(used[index % 6]);
    const brook::Stream<int> from{Shape(std::ssize(values))};
    const brook::Stream<int> counts{bins};
    from.read(values);
    brook::histogram(from, counts);
    long total = 0;
    brook::sum(counts, total);
    EXPECT_EQ(total, 4 * 50001);
    for (const int bin : std::span(used).first(4))
        EXPECT_TRUE(holds(counts.domain(Shape(bin), Shape(bin + 1)), {50001})) << bin;
}

TEST(Histogram, CountsOfOneDimensionAreOfAllValues) {
    const brook::Stream<long> counts{2};
    brook::histogram(Case{Shape(2, 3)}.make(typeNamed("float"), {0, 0.5, NAN, 1, -1, 0.75}), counts,
                     0.0, 1.0);
    EXPECT_TRUE(holds(counts, {1, 3}));
}

Numbers countsOf(const char* type, const Numbers& values, int bins, Number low, Number high) {
    const brook::Stream<int> counts{bins};
    brook::histogram(Case{Shape(std::ssize(values))}.make(typeNamed(type), values), counts, low,
                     high);
    return contentsOf(counts);
}

/// Each bin gets its lowest and its highest value. `bins` times a value is exact in a Number.
template <typename T> void testNeighboursOfEdges(const char* type, int bins, int low, int high) {
    Numbers values;
    for (int index = 0; index <= bins; ++index) {
        const Number timesBins = Number{1} * low * (bins - index) + Number{1} * high * index;
        T first = static_cast<T>(timesBins / bins);
        if (Number{first} * bins < timesBins) first = std::nextafter(first, T{INFINITY});
        values.push_back(std::nextafter(first, T{-INFINITY}));
        if (index < bins) values.push_back(first);
    }
    EXPECT_EQ(countsOf(type, values, bins, low, high), Numbers(bins, 2))
        << bins << " bins of " << type << " from " << low << " to " << high;
}

TEST(Histogram, EdgesAreExact) {
    for (const auto& [low, high] : {std::pair{0, 1}, {0, 151}, {-7, 4}, {100, 103}, {-1, 1}}) {
        for (const int bins : {1, 3, 10, 151, 256, 2000}) {
            testNeighboursOfEdges<float>("float", bins, low, high);
            testNeighboursOfEdges<double>("double", bins, low, high);
        }
    }
    for (const int bins : {4097, 4099, 50000}) {
        testNeighboursOfEdges<float>("float", bins, 0, bins);
        testNeighboursOfEdges<float>("float", bins, -3, 1000);
    }
}

TEST(Histogram, TheTopCountsOnlyForFloats) {
    EXPECT_EQ(countsOf("float", {0, 4, NAN, INFINITY, -INFINITY, -1e-30L}, 2, 0, 4),
              (Numbers{1, 1}));
    EXPECT_EQ(countsOf("int", {0, 4}, 2, 0, 4), (Numbers{1, 0}));
    // As floats, the first is below its limit and the second above.
    EXPECT_EQ(countsOf("float", {0.7, 0.8}, 2, 0.7, 0.8), (Numbers{1, 1}));
}

TEST(Histogram, RangesAtTheEndsOfTheirTypes) {
    EXPECT_EQ(countsOf("float", {-FLT_MAX, -1e-40L, 0, FLT_MAX}, 2, -FLT_MAX, FLT_MAX),
              (Numbers{2, 2}));
    EXPECT_EQ(countsOf("float", {0, 0x1p-149, 0x3p-149}, 4, 0, 0x4p-149), (Numbers{1, 1, 0, 1}));
    // The low end is too small to change any rounded sum, but it still moves the edge past 0.5.
    EXPECT_EQ(countsOf("double", {0.5}, 2, 1e-300, 1), (Numbers{1, 0}));
    const Number far = 0x1p62L;
    EXPECT_EQ(countsOf("long", {far, far + 1, far + 3, far + 4, far + 11}, 3, far + 1, far + 11),
              (Numbers{3, 0, 0}));
    EXPECT_EQ(countsOf("long", {-0x1p63L, -1, 0x1p63L - 1}, 4, -0x1p64L, 0x1p64L),
              (Numbers{0, 2, 1, 0}));
    EXPECT_EQ(countsOf("ulong", {0x1p63L - 1, 0x1p63L, 0x1p64L - 1}, 2, 0, 0x1p64L),
              (Numbers{1, 2}));
    EXPECT_EQ(countsOf("ulong", {0, 1}, 2, -4, -1), (Numbers{0, 0}));
}

} // namespace
