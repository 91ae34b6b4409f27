#include "numbers.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace {

using Function = void(brook::In, brook::Result);

/// `expect` gives the result for one line.
void testAlongLines(Function* function, const std::function<Number(const Numbers&)>& expect,
                    int spread, bool takesNothing = true) {
    forEach(casesAround({1024, 16384}), [&](const Type& type, const Case& each) {
        if (each.length() == 0 && !takesNothing) return;
        const Numbers values = type.random(each.size(), spread);
        const stream from = each.make(type, values);
        Numbers expected;
        for (const auto& line : each.lines()) {
            Numbers part;
            for (const size_t index : line) part.push_back(values[index]);
            expected.push_back(expect(part));
        }
        if (each.shape.rank() == 1) {
            double got = 77;
            function(from, got);
            EXPECT_EQ(got, expected.empty() ? expect({}) : expected[0]);
            return;
        }
        const stream to = each.withLength(1).make(typeNamed("double"));
        function(from, to);
        EXPECT_EQ(contentsOf(to), expected);
    });
}

TEST(Reductions, SumAndProduct) {
    testAlongLines(
        brook::sum, [](const Numbers& v) { return std::accumulate(v.begin(), v.end(), Number{0}); },
        1);
    testAlongLines(
        brook::product,
        [](const Numbers& v) {
            return std::accumulate(v.begin(), v.end(), Number{1}, std::multiplies());
        },
        1);
}

TEST(Reductions, IntegersAccumulateIn64Bits) {
    const stream from = Case{Shape(3)}.make(typeNamed("int"), {2000000, 1000000000, 2000});
    long result = 0;
    brook::product(from, result);
    EXPECT_EQ(result, 4000000000000000000);
    brook::dot(from, from, result);
    EXPECT_EQ(result, 1000004000004000000);
}

TEST(Reductions, FloatsAccumulateInAWiderResult) {
    const stream parts = Case{Shape(2, 3)}.make(typeNamed("float"), {0x1p24, 1, 0.5, 1, 0x1p24, 2});
    double real = 0;
    brook::sum(parts, real);
    EXPECT_EQ(real, 0x1p25 + 4.5);
    int whole = 0;
    brook::sum(parts.domain(Shape(0, 0), Shape(2, 1)), whole);
    EXPECT_EQ(whole, (1 << 24) + 1);
    const brook::Stream<double> columns{1, 3};
    brook::sum(parts, columns);
    EXPECT_TRUE(holds(columns, {0x1p24 + 1, 0x1p24 + 1, 2.5}));

    const stream large = Case{Shape(2)}.make(typeNamed("float"), {0x1p100, 0x3p100});
    brook::dot(large, large, real);
    EXPECT_EQ(real, 10 * 0x1p200);
    brook::product(large, real);
    EXPECT_EQ(real, 0x3p200);
    brook::product(Case{Shape(10)}.make(typeNamed("half"), Numbers(10, 0x1p15)), real);
    EXPECT_EQ(real, 0x1p150);
}

TEST(Reductions, IntegersDoNotWrapInAFloatingResult) {
    const stream ints = Case{Shape(8)}.make(typeNamed("int"), Numbers(8, -0x1p31));
    double real = 0;
    brook::dot(ints, ints, real);
    EXPECT_EQ(real, 0x1p65);
    brook::sum(Case{Shape(4)}.make(typeNamed("long"), Numbers(4, 0x1p62)), real);
    EXPECT_EQ(real, 0x1p64);
    float single = 0;
    brook::product(Case{Shape(100)}.make(typeNamed("uchar"), Numbers(100, 2)), single);
    EXPECT_EQ(single, 0x1p100F);
}

TEST(Reductions, Extremes) {
    testAlongLines(brook::min, [](const Numbers& v) { return std::ranges::min(v); }, 1000, false);
    testAlongLines(brook::max, [](const Numbers& v) { return std::ranges::max(v); }, 1000, false);
    testAlongLines(
        brook::argmin, [](const Numbers& v) { return std::ranges::min_element(v) - v.begin(); },
        1000, false);
    testAlongLines(
        brook::argmax, [](const Numbers& v) { return std::ranges::max_element(v) - v.begin(); },
        1000, false);
}

TEST(Reductions, ArgminNumbersABlockAndPassesOverNaNs) {
    const stream from =
        Case{Shape(2, 4)}.make(typeNamed("float"), {NAN, 5, NAN, NAN, 7, 4, NAN, NAN});
    const brook::Stream<int> to{1, 2};
    brook::argmin(from, to);
    EXPECT_TRUE(holds(to, {3, 0}));
}

TEST(Reductions, Truths) {
    const auto zeros = [](const Numbers& v) { return std::ranges::count(v, 0); };
    testAlongLines(brook::count, [&](const Numbers& v) { return std::ssize(v) - zeros(v); }, 2);
    testAlongLines(brook::any, [&](const Numbers& v) { return zeros(v) < std::ssize(v); }, 1);
    testAlongLines(brook::all, [&](const Numbers& v) { return zeros(v) == 0; }, 3);
}

TEST(Reductions, Dot) {
    forEach(casesAround({}), [](const Type& type, const Case& each) {
        const Numbers left = type.random(each.size(), 1);
        const Numbers right = type.random(each.size(), 1);
        double got = 77;
        brook::dot(each.make(type, left), each.make(type, right), got);
        EXPECT_EQ(got, std::inner_product(left.begin(), left.end(), right.begin(), Number{0}));
    });
}

} // namespace
