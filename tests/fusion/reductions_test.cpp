// A reduction shares its pass with the outputs that it reads, and with other reductions.
#include "fixture.h"
#include "rows.h"
#include "stencils.h"

namespace {

using brook::Shape;

class Reductions : public Fusion {
protected:
    static Floats joined(std::initializer_list<brook::stream> streams) {
        Floats all;
        for (const brook::stream& each : streams)
            std::ranges::copy(contentsOf(each), std::back_inserter(all));
        return all;
    }
};

TEST_F(Reductions, AnUpdateInPlaceAndItsSumTakeOnePass) {
    const FloatStream one = streamOf(Shape(250), Floats(250, 1));
    const FloatStream state = streamOf(Shape(250), Floats(250, 2));
    startCounting();
    for (int turn = 1; turn <= 3; ++turn) {
        float total = 0;
        accumulate(one, state);
        sum(state, total);
        EXPECT_EQ(total, 250 * (2 + turn));
    }
    EXPECT_EQ(contentsOf(state), Floats(250, 5));
    EXPECT_EQ(launches(), 3);
    EXPECT_EQ(newBytes(), 0);
}

TEST_F(Reductions, AnOutputThatIsReadFirstBringsItsHeldSumAlong) {
    const FloatStream a = streamOf(Shape(100), Floats(100, 3)), b(a.shape()), total(Shape(1));
    startCounting();
    scale(2, a, b);
    sum(b, total);
    EXPECT_EQ(launches(), 0);
    EXPECT_EQ(contentsOf(b), Floats(100, 6));
    EXPECT_EQ(contentsOf(total), Floats{600});
    EXPECT_EQ(launches(), 1);
}

TEST_F(Reductions, OutputsAreStoredBesideBlocksOfAnyShape) {
    const std::pair<Shape, Shape> cases[] = {{Shape(5003), Shape(1)},
                                             {Shape(37, 68), Shape(1, 68)},
                                             {Shape(30, 7), Shape(30, 1)},
                                             {Shape(42, 30), Shape(7, 5)},
                                             {Shape(6, 9, 20), Shape(1, 9, 1)}};
    for (const auto& [shape, blocks] : cases)
        expectSameBits([&] {
            const FloatStream a = noise(shape), low(shape), high = noise(shape, 2), totals(blocks);
            split(a, low, high);
            meanProduct(0.5F, high, a, totals);
            return joined({totals, low, high});
        });
}

TEST_F(Reductions, SeveralOfOneInputTakeOnePass) {
    Floats values(200);
    for (int index = 0; index < 200; ++index) values[index] = static_cast<float>(index % 10);
    const FloatStream a = streamOf(Shape(200), values), total(Shape(1)), most(Shape(1));
    const FloatStream doubled(a.shape());
    startCounting();
    sum(a, total);
    scale(2, a, doubled);
    largest(doubled, most);
    float squares = 0;
    meanProduct(1, a, a, squares);
    EXPECT_EQ(squares, 20 * 285);
    EXPECT_EQ(joined({total, most}), (Floats{900, 18}));
    EXPECT_EQ(launches(), 1);
}

TEST_F(Reductions, SeveralKeepTheirBitsInBlocksOfAnyShape) {
    for (const Shape& blocks : {Shape(1, 1), Shape(1, 700), Shape(90, 1), Shape(9, 70)})
        expectSameBits([&] {
            const FloatStream a = noise(Shape(90, 700)), total(blocks), last(blocks),
                              powers(blocks);
            sum(a, total);
            lastPositive(a, last);
            sumExp(a, noise(Shape(1, 1), 2), powers);
            return joined({last, total, powers});
        });
}

TEST_F(Reductions, OneThatGathersTakesItsInputsMapsAlong) {
    const int64_t count = expectSameBits([] {
        const FloatStream index(Shape(200));
        float total = 0;
        scale(0.5F, noise(index.shape()), index);
        sumOfLookUps(index, noise(Shape(9), 2), total);
        return Floats{total};
    });
    EXPECT_EQ(count, 1);
}

TEST_F(Reductions, JacobisTestRunsInTheSweepsPass) {
    for (const Shape& shape : {Shape(70, 129), Shape(33, 200)}) {
        int64_t atStart = 0;
        const int64_t count = expectSameBits([&] {
            FloatStream u = noise(shape), next = noise(shape, 2);
            Floats changes;
            for (int turn = 0; turn < 6; ++turn) {
                if (turn == 2) atStart = launches();
                diffuse(0.2F, u, next);
                largestChange(next, u, changes.emplace_back());
                u.swap(next);
            }
            std::ranges::copy(contentsOf(u), std::back_inserter(changes));
            return changes;
        });
        // On a back end that compiles, a launch finishes what the tiles of each sweep began.
        EXPECT_EQ(count - atStart, compiles() ? 8 : 4);
    }
}

TEST_F(Reductions, AResultBesideAStencilsOutputTakesNoPassOfItsOwn) {
    const int64_t count = expectSameBits([] {
        FloatStream u = noise(Shape(70, 129)), next(u.shape());
        Floats changes;
        for (int turn = 0; turn < 4; ++turn) {
            relaxAndTest(u, next, changes.emplace_back());
            u.swap(next);
        }
        std::ranges::copy(contentsOf(u), std::back_inserter(changes));
        return changes;
    });
    EXPECT_EQ(count, compiles() ? 8 : 4);
}

TEST_F(Reductions, AResultBesideAnUpdateInPlaceTakesNoMemory) {
    const FloatStream one = streamOf(Shape(250), Floats(250, 1));
    const FloatStream state = streamOf(Shape(250), Floats(250, 2));
    startCounting();
    for (int turn = 1; turn <= 3; ++turn) {
        float total = 0;
        addAndSum(one, state, total);
        EXPECT_EQ(total, 250 * (2 + turn));
    }
    EXPECT_EQ(contentsOf(state), Floats(250, 5));
    EXPECT_EQ(launches(), 3);
    EXPECT_EQ(newBytes(), 0);
}

TEST_F(Reductions, SeveralResultsOfRowsJoinTheCallThatUsesThem) {
    const int64_t count = expectSameBits([] {
        const FloatStream a = noise(Shape(40, 200)), lo(Shape(40, 1)), hi(lo.shape()), b(a.shape());
        bounds(a, lo, hi);
        stretch(a, lo, hi, b);
        return contentsOf(b);
    });
    EXPECT_EQ(count, 1);
}

TEST_F(Reductions, ACheapStencilThatTwoOfThemReadIsNotStored) {
    int64_t toRead = 0;
    expectSameBits([&] {
        const FloatStream p = noise(Shape(40, 200)), r = noise(p.shape(), 2), q(p.shape());
        Floats all;
        for (int turn = 0; turn < 5; ++turn) {
            mix(r, p, p);
            diffuse(0.2F, p, q);
            meanProduct(0.5F, p, q, all.emplace_back());
            mix(r, q, r);
            meanProduct(0.5F, r, r, all.emplace_back());
        }
        const int64_t before = launches();
        q.finish();
        toRead = launches() - before;
        std::ranges::copy(joined({p, q, r}), std::back_inserter(all));
        return all;
    });
    // Arithmetic is dearer on the CPU.
    EXPECT_EQ(toRead, compiles() ? 1 : 0);
}

TEST_F(Reductions, TilesAddInTheOrderOfAnyOtherSum) {
    const auto stencilAndSum = [&](const Shape& shape, auto stencil) {
        expectSameBits([&] {
            const FloatStream u = noise(shape), next(shape);
            Floats totals(1);
            stencil(u, next);
            meanProduct(0.3F, next, u, totals[0]);
            return totals;
        });
    };
    for (const int width : {8, 200, 384, 131})
        stencilAndSum(Shape(45, width), [](auto& u, auto& next) { diffuse(0.2F, u, next); });
    stencilAndSum(Shape(5008), [](auto& u, auto& next) { diffuseLine(u, next); });
    stencilAndSum(Shape(7, 11, 48), [](auto& u, auto& next) { diffuseVolume(u, next); });
}

TEST_F(Reductions, AHeldOneRunsBeforeItsInputIsChanged) {
    const FloatStream a = streamOf(Shape(64), Floats(64, 1)), first(Shape(1)), second(Shape(1));
    startCounting();
    sum(a, first);
    a.domain(Shape(0), Shape(1)).read(Floats{37}.data());
    sum(a, second);
    a.read(Floats(64, 0));
    EXPECT_EQ(launches(), 2);
    EXPECT_LT(newBytes(), 64 * sizeof(float));
    EXPECT_EQ(joined({first, second}), (Floats{64, 100}));
}

} // namespace
