// Chains fuse through resizing, and keep their bits. BROOK_TEST_SEEDS says how many random ones to
// try.
#include "fixture.h"
#include "rows.h"
#include "stencils.h"

#include <random>

namespace {

using brook::Shape;
using Pyramids = Fusion;

TEST_F(Pyramids, AStencilRunsOnlyWhereItsOutputIsSampled) {
    Floats values, expected;
    for (int y = 0; y < 24; ++y)
        for (int x = 0; x < 40; ++x) values.push_back(static_cast<float>(100 * y + x * x));
    for (int y = 0; y < 12; ++y)
        for (int x = 0; x < 20; ++x) expected.push_back(static_cast<float>(4 * x + 1));
    const FloatStream fine = streamOf(Shape(24, 40), values), coarse(Shape(12, 20));
    startCounting();
    {
        const FloatStream alongX(fine.shape()), alongY(fine.shape());
        slopes(fine, alongX, alongY);
        scale(2, alongX, coarse);
    }
    EXPECT_EQ(contentsOf(coarse), expected);
    EXPECT_EQ(launches(), 1);
    EXPECT_EQ(newBytes(), coarse.size() * sizeof(float));
}

TEST_F(Pyramids, TwoStencilsAndAGatherThatHalvesTakeOneLaunch) {
    const int64_t count = expectSameBits([] {
        const FloatStream u = noise(Shape(50, 70)), a(u.shape()), b(u.shape());
        const FloatStream coarse(Shape(25, 35));
        diffuse(0.1F, u, a);
        driven(1, noise(Shape(3)), noise(Shape(25, 1), 2), a, b);
        halve(b, coarse);
        return contentsOf(coarse);
    });
    EXPECT_EQ(count, 1);
}

TEST_F(Pyramids, StretchedInputsJoinTheTilesOfStencils) {
    const int64_t count = expectSameBits([] {
        const FloatStream coarse = noise(Shape(21, 50)), a(Shape(63, 100)), b(a.shape());
        addIndex(coarse, a);
        diffuse(0.1F, a, b);
        driven(1, noise(Shape(3)), coarse, b, a);
        return contentsOf(a);
    });
    EXPECT_EQ(count, 1);
}

// A GPU stores the coarse level, since it would otherwise compute that at each use.
TEST_F(Pyramids, OnlyTheCoarseLevelOfARoundTripMayReachMemory) {
    const int64_t count = expectSameBits([] {
        const FloatStream u = noise(Shape(96, 80)), blurred(u.shape()), back(u.shape());
        const FloatStream coarse(Shape(48, 40));
        diffuse(0.1F, u, blurred);
        halve(blurred, coarse);
        interpolate(coarse, back);
        mix(back, u, back);
        return contentsOf(back);
    });
    EXPECT_EQ(count, compiles() ? 2 : 1);
}

/// Calls on three levels, with reductions. Odd seeds share their streams, inside a FusionScope.
class PyramidSequence {
public:
    explicit PyramidSequence(unsigned seed)
        : random_(seed), height_(1 + below(20)), width_(2 * (1 + below(30))) {
        for (unsigned index = 0; index < levels * streamsInLevel; ++index) {
            const int factor = 4 >> index / streamsInLevel;
            streams_.push_back(noise(Shape(factor * height_, factor * width_), seed + index));
            // Each alias shows what other code would find in that memory.
            aliases_.push_back(seed % 2 == 1 && below(2) ? wrappedAlias(streams_.back())
                                                         : streams_.back());
        }
    }

    Floats run(int steps) {
        for (int round = 0; round < 2; ++round) {
            {
                const brook::FusionScope scope;
                for (int step = 0; step < steps / 2; ++step) next();
            }
            for (const FloatStream& alias : aliases_)
                if (round == 1 || below(3) == 0) observe(alias);
        }
        return seen_;
    }

private:
    static constexpr int levels = 3;
    static constexpr int streamsInLevel = 3;

    int below(int limit) { return static_cast<int>(random_() % limit); }
    int anyIn(int level) { return level * streamsInLevel + below(streamsInLevel); }
    void observe(const brook::stream& stream) {
        std::ranges::copy(contentsOf(stream), std::back_inserter(seen_));
    }

    void next() {
        const int source = below(4) > 0 ? latest_ : below(levels * streamsInLevel);
        const int level = source / streamsInLevel;
        const int target = below(2) ? level : std::clamp(level + 2 * below(2) - 1, 0, levels - 1);
        latest_ = anyIn(target);
        const FloatStream from = (below(30) > 0 ? streams_ : aliases_)[source];
        const FloatStream to = streams_[latest_], other = streams_[anyIn(below(levels))];
        if (below(12) == 0) return observe(from);
        if (below(4) == 0) return below(2) ? mix(from, other, to) : addIndex(from, to);
        if (target > level) return halve(from, to);
        if (target < level) return below(2) ? enlarge(from, to) : interpolate(from, to);
        switch (below(6)) {
        case 0: return oldDiffuse(from, other, to);
        case 1: return boxMean(below(2), 1, below(3), from, to);
        case 2: return flipped(static_cast<int>(from.shape()[0]), from, to);
        case 3: return diffuse(0.1F, from, to);
        default: return normalise(from, to);
        }
    }

    void normalise(const FloatStream& from, const FloatStream& to) {
        const Shape blocks(below(2) ? from.shape()[0] : 1, below(4) > 0 ? 1 : from.shape()[1]);
        const FloatStream most(blocks), total(blocks);
        largest(from, most);
        if (below(2)) {
            sumExp(from, most, total);
            return divideExp(from, most, total, to);
        }
        roughness(0.5F / static_cast<float>(from.size()), from, from, total);
        mix(most, total, total);
        mix(from, total, to);
    }

    std::mt19937 random_;
    int height_;
    int width_;
    std::vector<FloatStream> streams_;
    std::vector<FloatStream> aliases_;
    int latest_ = 0;
    Floats seen_;
};

TEST_F(Pyramids, RandomSequencesKeepTheirBits) {
    const int seeds = seedCountOr(!compiles() ? 300 : device().isGpu() ? 6 : 2);
    for (int seed = 0; seed < seeds && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        expectSameBits([&] { return PyramidSequence(seed).run(compiles() ? 14 : 40); });
    }
}

} // namespace
