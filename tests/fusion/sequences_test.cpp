// Random sequences of calls give the same bits, fused or not. BROOK_TEST_SEEDS says how many to
// try.
#include "fixture.h"

#include <brook/core/fixed.h>
#include <brook/core/half.h>

#include <future>
#include <random>

namespace {

using brook::Shape;

constexpr int stepsInSequence = 60;

/// The stream, or the largest corner of it that a call of this shape can resize.
brook::stream fittedTo(const Shape& shape, const brook::stream& input) {
    const Shape own = input.shape();
    const bool isOneRow = own.rank() != shape.rank() && (own.rank() == 2 ? own : shape)[0] == 1;
    if (isOneRow && own[own.rank() - 1] == shape[shape.rank() - 1]) return input;
    std::array<int64_t, 2> first{}, end{1, 1};
    for (int dimension = 0; dimension < std::min(own.rank(), shape.rank()); ++dimension) {
        const int64_t wanted = shape[dimension];
        int64_t& extent = end[dimension] = own[dimension];
        while (extent % wanted != 0 && wanted % extent != 0) --extent;
        if (own.rank() < shape.rank()) extent = extent < wanted ? 1 : wanted;
    }
    return input.domain(Shape::fromSlowest(own.rank(), first.data()),
                        Shape::fromSlowest(own.rank(), end.data()));
}

class Sequence {
public:
    /// `common` is read by other threads too.
    Sequence(unsigned seed, const FloatStream& common) : random_(seed), common_(common) {
        // Large sizes give the CPU several blocks and threads.
        const int scale = seed % 3 == 0 ? 9 : 1;
        height_ = 2 * (1 + below(4 * scale));
        width_ = 2 * (1 + below(40 * scale));
        for (int index = 0; index < 6; ++index) {
            streams_.emplace_back(anyShape());
            if (below(4) > 0) fill(streams_.back());
        }
    }

    /// All that the host was given.
    Floats run() {
        for (int step = 0; step < stepsInSequence; ++step) {
            const int kind = below(10);
            kind < 6 ? map() : kind < 7 ? otherCall() : kind < 8 ? reduction() : hostWork();
        }
        for (const FloatStream& stream : streams_) observe(stream);
        return seen_;
    }

private:
    int below(int limit) { return static_cast<int>(random_() % limit); }
    float fraction() { return static_cast<float>(below(2001) - 1000) / 1000; }

    Shape anyShape() {
        const std::array others{Shape(1, width_), Shape(height_, 1), Shape(height_ / 2, width_ / 2),
                                Shape(height_), Shape(width_)};
        return below(5) > 0 ? Shape(height_, width_) : others[below(others.size())];
    }

    FloatStream& any() { return streams_[below(std::ssize(streams_))]; }

    brook::stream partOf(const FloatStream& whole) {
        const Shape shape = whole.shape();
        const int64_t last = shape[shape.rank() - 1];
        if (below(10) > 0) return whole;
        if (shape.rank() == 1) return whole.domain(Shape(below(last)), shape);
        return whole.domain(Shape(below(shape[0]), below(2) * below(last)), shape);
    }

    /// Mostly the latest output, so that chains form.
    brook::stream input() {
        if (below(20) == 0) return common_;
        return partOf(latest_.size() > 0 && below(2) ? latest_ : any());
    }
    brook::stream output() { return partOf(latest_ = any()); }

    void fill(const brook::stream& stream) {
        Floats values(stream.size());
        for (float& value : values) value = fraction();
        stream.read(values.data());
    }

    void observe(const brook::stream& stream) {
        const Floats values = contentsOf(stream);
        seen_.insert(seen_.end(), values.begin(), values.end());
    }

    void map() {
        const brook::stream first = input(), second = input(), result = output();
        const brook::stream a = fittedTo(result.shape(), first),
                            b = fittedTo(result.shape(), second);
        switch (below(12)) {
        case 0: return accumulate(a, result);
        case 1: return keepPositive(a, result);
        case 2: return ramp(result);
        case 3: return addIndex(a, result);
        case 4: return smooth(first, result);
        case 5: return lookUp(a, second, result);
        case 6: {
            const FloatStream other(result.shape());
            below(2) ? split(a, result, other) : split(a, other, result);
            if (below(2)) any() = other;
            return;
        }
        case 7:
        case 8: return scale(fraction(), a, result);
        default: return mix(a, b, result);
        }
    }

    void otherCall() {
        const brook::stream first = input(), result = output(), a = fittedTo(result.shape(), first);
        switch (below(5)) {
        case 0: return heavy(below(3), a, result);
        case 1: return scatterEven(first, result);
        case 2: return transpose(first, result);
        case 3: scale.domainSize(uint4(1, 1, 1, 1)); return scale(0.5F, a, result);
        default:
            const brook::Stream<half> halves(result.shape());
            const brook::Stream<fixed> fractions(result.shape());
            const brook::Stream<float2> pairs(a.shape());
            toHalf(a, halves);
            toFixed(a, fractions);
            toPair(a, pairs);
            widen(halves, fractions, pairs, result);
        }
    }

    void reduction() {
        brook::stream a = input(), b = input();
        if (a.size() < b.size()) a.swap(b);
        b = fittedTo(a.shape(), b);
        const Shape shape = a.shape();
        const auto divisorOf = [&](int64_t extent) {
            return std::array<int64_t, 3>{1, extent, extent % 2 ? 1 : extent / 2}[below(3)];
        };
        const float share = 0.1F / static_cast<float>(a.size());
        if (shape.rank() == 1 || below(3) == 0) {
            below(2) ? sum(a, seen_.emplace_back())
                     : meanProduct(share, a, b, seen_.emplace_back());
            return;
        }
        const int64_t rows = divisorOf(shape[0]);
        FloatStream result(Shape(rows, divisorOf(shape[1])));
        for (const FloatStream& stream : streams_)
            if (stream.shape() == result.shape()) result = stream;
        below(2) ? lastPositive(a, result) : meanProduct(share, a, a, result);
        if (below(2)) observe(result);
    }

    void hostWork() {
        FloatStream& one = any();
        FloatStream& other = any();
        switch (below(8)) {
        case 0: return fill(partOf(one));
        case 1: return one.swap(other);
        case 2: one = FloatStream(anyShape()); return;
        case 3: return one.shape() == other.shape() ? one.assign(other) : one.finish();
        case 4: return below(2) ? brook::finish() : static_cast<void>(one.isSync());
        case 5: latest_ = FloatStream(); return;
        default: return observe(input());
        }
    }

    std::mt19937 random_;
    FloatStream common_;
    int height_ = 0;
    int width_ = 0;
    std::vector<FloatStream> streams_;
    FloatStream latest_;
    Floats seen_;
};

/// Of two threads, which share a stream that is still to be computed.
std::array<Floats, 2> resultsOf(unsigned seed) {
    const FloatStream common(Shape(4, 50));
    ramp(common);
    auto second = std::async(std::launch::async, [&] {
        brook::useDeviceOf(common);
        return Sequence(2 * seed + 1, common).run();
    });
    return {Sequence(2 * seed, common).run(), second.get()};
}

TEST_F(Fusion, RandomSequencesKeepTheirBits) {
    const int seeds = seedCountOr(!compiles() ? 300 : device().isGpu() ? 6 : 1);
    int64_t launchesSaved = 0;
    for (int seed = 0; seed < seeds; ++seed) {
        const auto unfused = runPlainly([&] {
            startCounting();
            const auto results = resultsOf(seed);
            launchesSaved += launches();
            return results;
        });
        settings() = {.isForced = true};
        startCounting();
        const auto fused = resultsOf(seed);
        launchesSaved -= launches();
        for (size_t thread = 0; thread < fused.size(); ++thread)
            ASSERT_TRUE(std::ranges::equal(std::as_bytes(std::span(fused[thread])),
                                           std::as_bytes(std::span(unfused[thread]))))
                << "seed " << seed << ", thread " << thread;
        ASSERT_EQ(newBytes(), 0) << "seed " << seed;
    }
    EXPECT_GT(launchesSaved, 10 * seeds);
}

} // namespace
