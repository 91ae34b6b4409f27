// Chains of stencils take few launches, and keep their bits. BROOK_TEST_SEEDS says how many random
// ones to try.
#include "fixture.h"
#include "stencils.h"

#include <random>

namespace {

using brook::Shape;

Floats diffused(const Floats& u, int width, float rate) {
    const int height = static_cast<int>(u.size()) / width;
    const auto at = [&](int y, int x) {
        return u[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
    };
    Floats next;
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x)
            next.push_back(at(y, x) + rate * (at(y, x - 1) + at(y, x + 1) + at(y - 1, x) +
                                              at(y + 1, x) - 4 * at(y, x)));
    return next;
}

class Tiles : public Fusion {
protected:
    using Step = std::function<void(const FloatStream& from, const FloatStream& to)>;

    int64_t launchesOfLoop(const Shape& shape, int count, const Step& step) {
        return expectSameBits([&] {
            FloatStream u = noise(shape), next = noise(shape, 2);
            for (int turn = 0; turn < count; ++turn) step(u, next), u.swap(next);
            return contentsOf(u);
        });
    }
};

TEST_F(Tiles, StepsShareALaunchAndASkippedOneCanBeRead) {
    constexpr int width = 128;
    FloatStream u = noise(Shape(64, width)), next(u.shape());
    std::vector<Floats> expected{contentsOf(u)};
    startCounting();
    for (const float rate : {0.1F, 0.2F, 0.05F, 0.15F}) {
        diffuse(rate, u, next);
        u.swap(next);
        expected.push_back(diffused(expected.back(), width, rate));
    }
    EXPECT_EQ(contentsOf(u), expected[4]);
    EXPECT_EQ(launches(), 1);
    EXPECT_EQ(newBytes(), u.size() * sizeof(float));
    EXPECT_EQ(contentsOf(next), expected[3]);
    EXPECT_EQ(launches(), 2);
}

TEST_F(Tiles, ALongLoopRunsInConstantMemory) {
    if (compiles() && !device().isGpu()) GTEST_SKIP() << "it takes a minute to compile 16 steps";
    FloatStream u = noise(Shape(32, 64)), next = noise(u.shape());
    startCounting();
    int64_t mostBytes = 0;
    for (int turn = 0; turn < 1600; ++turn) {
        diffuse(0.1F, u, turn < 800 ? next : u);
        if (turn < 800) u.swap(next);
        mostBytes = std::max(mostBytes, newBytes());
    }
    u.finish();
    EXPECT_LE(launches(), 1600 / 8);
    EXPECT_LE(mostBytes, u.size() * sizeof(float));
}

TEST_F(Tiles, EachKindOfBorderFuses) {
    constexpr int width = 141;
    constexpr int height = 75;
    const Shape shape(height, width);
    const FloatStream source = noise(Shape(3)), gain = noise(Shape(height, 1));
    int turn = 0;
    const Step steps[] = {[&](auto& u, auto& next) { oldDiffuse(u, u, next); },
                          [&](auto& u, auto& next) { fixedWalls(width, height, u, next); },
                          [&](auto& u, auto& next) { mirrored(width, height, u, next); },
                          [&](auto& u, auto& next) { onTorus(width, height, u, next); },
                          [&](auto& u, auto& next) { inChannel(width, u, next); },
                          [&](auto& u, auto& next) { boxMean(3, 0, 1, u, next); },
                          [&](auto& u, auto& next) { driven(turn++ % 3, source, gain, u, next); }};
    for (const Step& step : steps) EXPECT_EQ(launchesOfLoop(shape, 3, step), 1) << &step - steps;
}

TEST_F(Tiles, LinesAndVolumesFuse) {
    const Shape line(9001), volume(19, 21, 40);
    EXPECT_EQ(launchesOfLoop(line, 3, [](auto& u, auto& next) { diffuseLine(u, next); }), 1);
    EXPECT_EQ(launchesOfLoop(line, 3, [](auto& u, auto& next) { turnRing(9001, u, next); }), 1);
    EXPECT_EQ(launchesOfLoop(volume, 2, [](auto& u, auto& next) { diffuseVolume(u, next); }), 1);
    EXPECT_EQ(launchesOfLoop(volume, 2,
                             [](auto& u, auto& next) { turnVolume(int3(40, 21, 19), u, next); }),
              1);
}

TEST_F(Tiles, WhatIsNoStencilGetsNone) {
    const Shape shape(90, 50);
    // The CPU has bands for these, since each row decides which rows it reads.
    const int expected = compiles() ? 3 : 1;
    EXPECT_EQ(launchesOfLoop(shape, 3, [](auto& u, auto& next) { flipped(90, u, next); }),
              expected);
    EXPECT_EQ(launchesOfLoop(shape, 3, [](auto& u, auto& next) { onTorus(25, 90, u, next); }),
              expected);
}

TEST_F(Tiles, ALoopThatFeedsAPictureStoresItsLastStep) {
    FloatStream u = noise(Shape(20, 30)), next(u.shape());
    const FloatStream picture(u.shape());
    for (int turn = 0; turn < 3; ++turn) diffuse(0.1F, u, next), u.swap(next);
    scale(2, u, picture);
    startCounting();
    picture.finish();
    u.finish();
    EXPECT_EQ(launches(), 1);
}

TEST_F(Tiles, ALoopThatKeepsComingBackGetsThemByDefault) {
    if (compiles() && !device().isGpu()) GTEST_SKIP() << "a CPU's OpenCL gets tiles only in tests";
    settings() = {};
    constexpr int width = 2048;
    FloatStream u = noise(Shape(width, width)), next(u.shape());
    const Floats start = contentsOf(u);
    Floats expected = start;
    for (int turn = 0; turn < 4; ++turn) expected = diffused(expected, width, 0.1F);
    const auto giveUp = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    // The rounds after the first fused one are timed, with tiles and without.
    int roundsSince = 0;
    while (roundsSince < 8 && std::chrono::steady_clock::now() < giveUp) {
        u.read(start);
        startCounting();
        for (int turn = 0; turn < 4; ++turn) diffuse(0.1F, u, next), u.swap(next);
        ASSERT_TRUE(haveSameBits(contentsOf(u), expected));
        roundsSince += roundsSince > 0 || launches() < 4;
    }
    EXPECT_EQ(roundsSince, 8);
}

class StencilSequence {
public:
    explicit StencilSequence(unsigned seed)
        : random_(seed), height_(1 + below(seed % 4 == 0 ? 5 : 140)),
          width_(1 + below(seed % 5 == 1 ? 5 : 280)), borders_(below(3)) {
        for (unsigned index = 0; index < 4; ++index)
            streams_.push_back(noise(Shape(height_, width_), seed + index));
    }

    Floats run(int steps) {
        for (int step = 0; step < steps; ++step) {
            const FloatStream from = below(3) > 0 ? streams_[latest_] : any();
            latest_ = below(4);
            if (below(8) > 0)
                stencil(from, streams_[latest_]);
            else
                otherWork(from);
        }
        for (const FloatStream& stream : streams_) observe(stream);
        return seen_;
    }

private:
    int below(int limit) { return static_cast<int>(random_() % limit); }
    const FloatStream& any() { return streams_[below(4)]; }
    void observe(const brook::stream& stream) {
        std::ranges::copy(contentsOf(stream), std::back_inserter(seen_));
    }

    // Most stencils of one sequence agree on the borders, so that chains grow long.
    void stencil(const FloatStream& from, const FloatStream& to) {
        const int borders = below(10) > 0 ? borders_ : below(3);
        const FloatStream other = any();
        const int left = below(3), right = below(4), reach = below(3);
        switch (below(borders == 0 ? 10 : 4)) {
        case 0: return mix(from, other, to);
        case 1: return fixedWalls(width_, height_, from, to);
        case 2:
        case 3:
            return borders == 0   ? mirrored(width_, height_, from, to)
                   : borders == 1 ? onTorus(width_, height_, from, to)
                                  : inChannel(width_, from, to);
        case 4: return oldDiffuse(from, other, to);
        case 5: return slopes(from, to, streams_[(latest_ + 1) % 4]);
        case 6: return boxMean(left, right, reach, from, to);
        case 7: {
            const brook::Stream<Packed> packed(from.shape());
            pack(from, packed);
            return unpack(packed, to);
        }
        default: return diffuse(static_cast<float>(left) / 10, from, to);
        }
    }

    void otherWork(const FloatStream& stream) {
        const brook::stream part = stream.domain(Shape(height_ / 2, 0), stream.shape());
        switch (below(5)) {
        case 0: return sum(stream, seen_.emplace_back());
        case 1: return part.read(Floats(part.size(), 0.5F).data());
        case 2: return flipped(height_, stream, any());
        case 3: return brook::finish();
        default: return observe(any());
        }
    }

    std::mt19937 random_;
    int height_;
    int width_;
    int borders_;
    std::vector<FloatStream> streams_;
    int latest_ = 0;
    Floats seen_;
};

TEST_F(Tiles, RandomSequencesKeepTheirBits) {
    const int seeds = seedCountOr(!compiles() ? 200 : device().isGpu() ? 4 : 1);
    const int steps = compiles() ? 16 : 50;
    int64_t fused = 0;
    for (int seed = 2; seed < 2 + seeds && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        fused += expectSameBits([&] { return StencilSequence(seed).run(steps); });
    }
    EXPECT_LT(fused, seeds * steps * 9 / 10);
}

} // namespace
