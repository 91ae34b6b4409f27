// Reductions of rows run in one launch with the maps that use them, and keep their bits.
#include "fixture.h"
#include "rows.h"

#include <brook/algorithms.h>
#include <brook/core/half.h>

namespace {

using brook::Shape;

class Rows : public Fusion {
protected:
    /// A CPU's OpenCL takes a second for each.
    static std::vector<int> lengths() {
        if (compiles() && !device().isGpu()) return {9, 64, 301, 2500};
        return {8, 9, 64, 255, 301, 1024, 2500, 4096, 4097, 16384};
    }
};

TEST_F(Rows, SubtractingEachRowsSumTakesOneLaunch) {
    Floats values, expected;
    for (int y = 0; y < 5; ++y)
        for (int x = 0; x < 20; ++x) {
            values.push_back(static_cast<float>(x + y));
            expected.push_back(static_cast<float>(x + y - (190 + 20 * y)));
        }
    const FloatStream a = streamOf(Shape(5, 20), values), sums(Shape(5, 1)), negated(Shape(5, 1));
    startCounting();
    sum(a, sums);
    scale(-1, sums, negated);
    accumulate(negated, a);
    EXPECT_EQ(launches(), 0);
    EXPECT_EQ(contentsOf(a), expected);
    EXPECT_EQ(contentsOf(sums), (Floats{190, 210, 230, 250, 270}));
    EXPECT_EQ(launches(), 1);
}

TEST_F(Rows, SoftmaxKeepsItsBits) {
    for (const int length : lengths()) {
        const int64_t count = expectSameBits([&] {
            const FloatStream a = noise(Shape(37, length)), most(Shape(37, 1)), total(Shape(37));
            largest(a, most);
            sumExp(a, most, total);
            divideExp(a, most, total, a);
            return contentsOf(a);
        });
        EXPECT_EQ(count, 1) << length;
    }
}

TEST_F(Rows, ResultsMayBeWideAndPassThroughMaps) {
    for (const int length : {12, 700}) {
        const int64_t count = expectSameBits([&] {
            const FloatStream a = noise(Shape(3, 7, length)), b(a.shape()), spread(Shape(3, 7));
            const brook::Stream<double2> sums{3, 7};
            const brook::Stream<half> mean{3, 7};
            moments(a, sums);
            spreadOf(length, sums, mean, spread);
            standardise(a, mean, spread, noise(Shape(1, 1, length), 2), noise(Shape(9), 3), b);
            return contentsOf(b);
        });
        EXPECT_EQ(count, 1) << length;
    }
}

TEST_F(Rows, ValuesJoinInOrder) {
    for (const int length : {11, 1300}) {
        const int64_t count = expectSameBits([&] {
            const FloatStream a = noise(Shape(70, length));
            const brook::Stream<float2> lines(a.shape()), whole{70, 1};
            toLine(a, lines);
            compose(lines, whole);
            applyLine(whole, a);
            return contentsOf(a);
        });
        EXPECT_EQ(count, 1) << length;
    }
}

TEST_F(Rows, AResultKeepsItsValueWhenItsInputChanges) {
    const FloatStream a = streamOf(Shape(2, 16), Floats(32, 1)), sums(Shape(2, 1));
    sum(a, sums);
    a.domain(Shape(0, 0), Shape(1, 16)).read(Floats(16, 5).data());
    EXPECT_EQ(contentsOf(sums), (Floats{16, 16}));
    sum(a, sums);
    a.read(Floats(32, 2));
    EXPECT_EQ(contentsOf(sums), (Floats{80, 16}));
}

// Such a result is paired with the rows of its own reduction, and no others.
TEST_F(Rows, AResultThatIsUsedOtherwiseIsStored) {
    expectSameBits([] {
        const FloatStream a = noise(Shape(16, 16)), sums(Shape(16)), wider = noise(Shape(16, 24));
        sum(a, sums);
        accumulate(sums, wider);
        lookUp(a, sums, a);
        sum(a, sums);
        mix(a, brook::reshape(sums, Shape(1, 16)), a);
        Floats all = contentsOf(a);
        std::ranges::copy(contentsOf(wider), std::back_inserter(all));
        return all;
    });
}

} // namespace
