// What calls on several devices send, and how much of a stream each device holds. The members are
// all this back end's one device, each with memory of its own.
#include "fixture.h"
#include "slabs.h"
#include "slabs/slab_device.h"
#include "stencils.h"

#include <brook/algorithms.h>

#include <numbers>

namespace {

using brook::runtime::slabs::SlabDevice;

/// Like `noise`, but quick for a large stream.
FloatStream speckled(const brook::Shape& shape, unsigned seed = 1) {
    const FloatStream values(shape);
    speckle(seed, values);
    values.finish();
    return values;
}

class Slabs : public Fusion {
protected:
    static constexpr int siteCount = 4;
    static constexpr int width = 1024;
    static constexpr int64_t rowBytes = width * sizeof(float);

    void SetUp() override {
        Fusion::SetUp();
        settings() = {.isOn = false};
        brook::runtime::slabOptions().seed.reset();
        height_ = one_.isGpu() ? 32768 : 1024;
    }
    void TearDown() override {
        brook::runtime::deviceOfThread() = &before_;
        brook::runtime::slabOptions() = options_;
    }

    void useSeveral() {
        // Such a device holds a stream whole while that takes little of its memory.
        const double share = one_.hasSlowPages() ? 7.5 * static_cast<double>(bytes()) /
                                                       static_cast<double>(one_.memoryBytes())
                                                 : 0.5;
        static SlabDevice& several =
            SlabDevice::make(brook::runtime::Devices(siteCount, &one_), nullptr, share);
        use(several);
    }
    /// One device with room for this share of a stream. The CPU has nowhere to spill to.
    void useSmall(double share) {
        auto& member =
            one_.poolThreads() > 0 ? brook::runtime::chooseDevice("reference", "") : one_;
        use(SlabDevice::make({&member}, nullptr,
                             share * static_cast<double>(bytes()) /
                                 static_cast<double>(member.memoryBytes())));
    }

    brook::Shape shape() const { return {height_, width}; }
    int64_t bytes() const { return height_ * rowBytes; }
    bool hasSparseMemory() const { return cut_->sites()[0].facts.pageBytes > 0; }

    int64_t bytesSentBy(const std::function<void()>& work) const {
        const int64_t before = cut_->sites().bytesSent();
        work();
        brook::finish();
        return cut_->sites().bytesSent() - before;
    }
    int64_t peakBytes() const {
        int64_t most = 0;
        for (int site = 0; site < cut_->sites().host(); ++site)
            most = std::max(most, cut_->store().peakBytesOf(site));
        return most;
    }

    template <typename Program> void expectBitsOfOne(const Program& program) {
        const Floats found = program();
        brook::runtime::deviceOfThread() = &one_;
        const Floats expected = program();
        brook::runtime::deviceOfThread() = cut_;
        EXPECT_TRUE(haveSameBits(found, expected));
    }

    /// Of each step, once the streams are where their slabs run.
    int64_t bytesOfStep(const std::function<void(const FloatStream&, const FloatStream&)>& step) {
        int64_t sent = 0;
        expectBitsOfOne([&] {
            const FloatStream u = speckled(shape()), next(shape());
            step(u, next);
            sent = std::max(sent, bytesSentBy([&] { step(next, u); }));
            return contentsOf(u);
        });
        return sent;
    }

    int height_ = 0;
    SlabDevice* cut_ = nullptr;

private:
    void use(SlabDevice& device) {
        brook::runtime::deviceOfThread() = cut_ = &device;
        device.store().forgetPeaks();
    }

    brook::runtime::Device& before_ = device();
    brook::runtime::Device& one_ = before_.home();
    brook::runtime::SlabOptions options_ = brook::runtime::slabOptions();
};

TEST_F(Slabs, AStencilSendsItsHalosAndAMapNothing) {
    useSeveral();
    constexpr int cuts = siteCount - 1;
    EXPECT_EQ(bytesOfStep([](auto& u, auto& next) { scale(0.5F, u, next); }), 0);
    EXPECT_EQ(bytesOfStep([](auto& u, auto& next) { diffuse(0.1F, u, next); }),
              2 * cuts * rowBytes);
    EXPECT_EQ(bytesOfStep([](auto& u, auto& next) { boxMean(1, 2, 3, u, next); }),
              6 * cuts * rowBytes);
    EXPECT_EQ(bytesOfStep([](auto& u, auto& next) { oldDiffuse(u, u, next); }), cuts * rowBytes);
    EXPECT_NEAR(bytesOfStep([](auto& u, auto& next) { oldWindow(u, next); }), 4 * cuts * rowBytes,
                64);
}

TEST_F(Slabs, APeriodicStencilAlsoSendsTheRowsAtBothEnds) {
    useSeveral();
    EXPECT_EQ(bytesOfStep([](auto& u, auto& next) { wrapped(u, next); }), 2 * siteCount * rowBytes);
    EXPECT_EQ(bytesOfStep([&](auto& u, auto& next) { onTorus(width, height_, u, next); }),
              2 * siteCount * rowBytes);
    if (hasSparseMemory()) {
        EXPECT_LT(peakBytes(), 2 * bytes() / siteCount * 5 / 4);
    }
}

TEST_F(Slabs, QueuedStepsShareOneDeepHalo) {
    useSeveral();
    settings() = {.isForced = true};
    const auto step = [](const FloatStream& u) {
        const FloatStream next(u.shape());
        for (int turn = 0; turn < 2; ++turn) diffuse(0.1F, u, next), diffuse(0.1F, next, u);
        return u;
    };
    expectBitsOfOne([&] { return contentsOf(step(speckled(shape()))); });
    const FloatStream u = speckled(shape());
    const int64_t before = cut_->launchCount();
    const int64_t sent = bytesSentBy([&] { step(u); });
    EXPECT_EQ(sent, 4 * 2 * (siteCount - 1) * rowBytes);
    EXPECT_EQ(cut_->launchCount() - before, 1);
}

TEST_F(Slabs, ATableIsSentOnceUntilItChanges) {
    useSeveral();
    const FloatStream index = speckled(shape()), table = speckled(brook::Shape(32)), found(shape());
    const auto lookAllUp = [&] { lookUp(index, table, found); };
    EXPECT_EQ(bytesSentBy(lookAllUp), (siteCount - 1) * 32 * sizeof(float));
    EXPECT_EQ(bytesSentBy(lookAllUp), 0);
    scale(2, table, table);
    EXPECT_EQ(bytesSentBy(lookAllUp), (siteCount - 1) * 32 * sizeof(float));
}

TEST_F(Slabs, ReductionsSendOnlyPartialResults) {
    useSeveral();
    expectBitsOfOne([&] {
        // No cut of this length lies at a large power of two.
        const FloatStream line = speckled(brook::Shape(height_ * width - 12345)),
                          grid = speckled(shape());
        const FloatStream columns(brook::Shape(1, width)), least(brook::Shape(1, width));
        const brook::Stream<int> rows(least.shape());
        float total = 0;
        sum(line, total);
        EXPECT_LE(bytesSentBy([&] { sum(line, total); }), 10 * siteCount * sizeof(float));
        EXPECT_LE(bytesSentBy([&] { sum(grid, columns); }), siteCount * rowBytes);
        rowOfLeast(grid, least, rows);
        Floats all = contentsOf(columns);
        all.push_back(total);
        std::vector<int> found(width);
        rows.write(found);
        all.insert(all.end(), found.begin(), found.end());
        return all;
    });
}

TEST_F(Slabs, EachDeviceCountsIntoACopyOfItsOwn) {
    useSeveral();
    const FloatStream values = speckled(shape());
    const brook::Stream<int> counts(brook::Shape(17));
    tally(values, counts);
    EXPECT_EQ(bytesSentBy([&] { tally(values, counts); }), siteCount * 17 * sizeof(int));
    std::vector<int> found(17), expected(17);
    counts.write(found);
    for (const float value : contentsOf(values)) expected[static_cast<int>(8 * value + 8)] += 2;
    EXPECT_EQ(found, expected);
}

TEST_F(Slabs, NoDeviceHoldsAWholeStreamOfTheLibrarys) {
    using Function = std::function<void(const FloatStream&, const FloatStream&)>;
    const brook::Shape line(height_ * width);
    const auto inLine = [&](const auto& function) -> Function {
        return [=](auto& from, auto& to) {
            const brook::stream values = brook::reshape(from, line);
            function(values);
            brook::reshape(values, to);
        };
    };
    const std::map<std::string, Function> functions{
        {"transpose", [](auto& from, auto& to) { brook::reshape(brook::transpose(from), to); }},
        {"scan of rows", [](auto& from, auto& to) { brook::inclusiveScan(from, to); }},
        {"scan of columns",
         [](auto& from, auto& to) { brook::inclusiveScan(from, to, brook::Plus, 0); }},
        {"scan", inLine([](auto& values) { brook::inclusiveScan(values, values); })},
        {"sort of rows", [](auto& from, auto& to) { brook::sort(from, to); }},
        {"sort", inLine([](auto& values) { brook::sort(values, values, brook::Descending); })}};
    for (const auto& [name, function] : functions) {
        SCOPED_TRACE(name);
        useSeveral();
        if (!hasSparseMemory())
            GTEST_SKIP() << "each of this back end's devices has room for all of a stream";
        expectBitsOfOne([&] {
            const FloatStream to(shape());
            function(speckled(shape()), to);
            return contentsOf(to);
        });
        EXPECT_LT(cut_->store().largestCopy(), bytes() / 2);
    }
}

TEST_F(Slabs, NoDeviceHoldsAWholeSpectrum) {
    useSeveral();
    if (!hasSparseMemory())
        GTEST_SKIP() << "each of this back end's devices has room for all of a stream";
    for (const bool isLine : {false, true}) {
        const FloatStream wave = speckled(isLine ? brook::Shape(height_ * width) : shape());
        const brook::Stream<float2> spectrum(wave.shape());
        isLine ? brook::fft(wave, spectrum) : brook::fft2(wave, spectrum);
        isLine ? brook::inverseFft(spectrum, spectrum) : brook::inverseFft2(spectrum, spectrum);
        std::vector<float2> back(wave.size());
        spectrum.write(back);
        const Floats given = contentsOf(wave);
        EXPECT_TRUE(std::ranges::equal(back, given, [](float2 a, float b) {
            return std::abs(a.x - b) + std::abs(a.y) < 1e-4F;
        }));
        EXPECT_LT(cut_->store().largestCopy(), 2 * bytes() * 3 / 4)
            << (isLine ? "a line" : "a plane");
    }
}

TEST_F(Slabs, NoDeviceHoldsAWholeLineOfAnyLength) {
    useSeveral();
    if (!hasSparseMemory())
        GTEST_SKIP() << "each of this back end's devices has room for all of a stream";
    // The last has a large prime factor, so it is padded to twice the fixture's size.
    for (const int factor : {1000, 31 * 27, 1021}) {
        const int length = height_ * factor;
        const int padded = factor == 1021 ? 2 * height_ * width : length;
        constexpr int tone = 12345;
        std::vector<float2> values(length);
        for (int at = 0; at < length; ++at) {
            const double angle = 2 * std::numbers::pi * std::fmod(1.0 * at * tone, length) / length;
            values[at] = {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))};
        }
        cut_->store().forgetPeaks();
        const brook::Stream<float2> line{brook::Shape(length)};
        line.read(values);
        brook::fft(line, line);
        line.write(values);
        values[tone].x -= static_cast<float>(length);
        EXPECT_TRUE(std::ranges::all_of(values, [&](float2 each) {
            return std::abs(each.x) + std::abs(each.y) < 1e-5 * length;
        })) << length;
        const int64_t partsOfPages = 16 * cut_->sites()[0].facts.pageBytes;
        EXPECT_LT(cut_->store().largestCopy() - partsOfPages, padded * sizeof(float2) * 3 / 4)
            << length;
    }
}

TEST_F(Slabs, PlanesOfAFlatArrayAreEachCut) {
    useSeveral();
    constexpr int planes = 8;
    const int count = height_ * width / 2;
    int64_t sent = 0;
    expectBitsOfOne([&] {
        const FloatStream flat = speckled(brook::Shape(planes * count));
        const FloatStream sums{brook::Shape(count)};
        sent += bytesSentBy([&] { addPlanes(planes, count, flat, sums); });
        return contentsOf(sums);
    });
    // Each device made two whole planes, and so has a quarter of what it needs.
    EXPECT_EQ(sent, int64_t{planes} * count * sizeof(float) * 3 / 4);
}

TEST_F(Slabs, AChainPassesThroughASmallDeviceOnce) {
    constexpr double room = 0.5;
    useSmall(room);
    settings() = {.isForced = true};
    int64_t sent = 0;
    expectBitsOfOne([&] {
        const FloatStream a(shape()), b(shape()), result(shape());
        a.read(contentsOf(speckled(shape(), 1)));
        b.read(contentsOf(speckled(shape(), 2)));
        float total = 0;
        sent += bytesSentBy([&] {
            const FloatStream between(shape());
            mix(a, b, between);
            scale(0.5F, between, between);
            mix(between, a, result);
        });
        sum(result, total);
        Floats all = contentsOf(result);
        all.push_back(total);
        return all;
    });
    EXPECT_EQ(sent, 3 * bytes());
    EXPECT_LE(peakBytes(), room * static_cast<double>(bytes()));
}

TEST_F(Slabs, StencilsAndTransposesPassThroughASmallDevice) {
    constexpr double room = 0.5;
    useSmall(room);
    for (const bool fuses : {false, true}) {
        settings() = {.isOn = fuses, .isForced = true};
        expectBitsOfOne([&] {
            const FloatStream u = speckled(shape()), next(shape());
            diffuse(0.1F, u, next);
            diffuse(0.1F, next, u);
            wrapped(u, next);
            return contentsOf(brook::transpose(next));
        });
    }
    EXPECT_LE(peakBytes(), room * static_cast<double>(bytes()));
}

// Windows take whole pages, and each pass may need other pages than the one before it.
TEST_F(Slabs, PassesKeepToALimitOfFewPages) {
    useSmall(1);
    const auto page =
        static_cast<double>(std::max<int64_t>(cut_->sites()[0].facts.pageBytes, 4096));
    for (const int pages : {24, 32, 40, 56}) {
        useSmall(pages * page / static_cast<double>(bytes()));
        expectBitsOfOne([&] {
            const FloatStream u = speckled(shape()), next(shape());
            diffuse(0.1F, u, next);
            wrapped(next, u);
            mix(u, next, next);
            return contentsOf(next);
        });
        EXPECT_LE(peakBytes(), pages * page);
    }
}

TEST_F(Slabs, UnwrittenStreamsTakeNoRoomBesideThePasses) {
    useSmall(2.1);
    expectBitsOfOne([&] {
        const FloatStream a(shape()), b(shape()), result(shape());
        mix(a, b, result);
        return contentsOf(result);
    });
}

TEST_F(Slabs, StreamsThatFitOnlyInTurnGoToTheHostAndBack) {
    constexpr double room = 2.5;
    useSmall(room);
    expectBitsOfOne([&] {
        std::vector<FloatStream> streams;
        for (unsigned seed = 0; seed < 4; ++seed) streams.push_back(speckled(shape(), seed));
        for (size_t turn = 0; turn < 6; ++turn)
            accumulate(streams[turn % 4], streams[(turn + 1) % 4]);
        return contentsOf(streams[2]);
    });
    EXPECT_LE(peakBytes(), room * static_cast<double>(bytes()));
    EXPECT_GE(peakBytes(), 2 * bytes());
}

TEST_F(Slabs, OtherCodeSeesASharedStreamWhole) {
    useSeveral();
    const FloatStream owner = speckled(shape()), alias = wrappedAlias(owner), next(shape());
    Floats expected = contentsOf(owner);
    scale(0.5F, owner, owner);
    scale(-1, alias, alias);
    accumulate(owner, next);
    for (float& value : expected) value = 0 - 0.5F * value;
    EXPECT_EQ(contentsOf(next), expected);
}

} // namespace
