#include "works.h"

#include "fast_kernels.h"
#include "job.h"
#include "kernels.h"

#include <brook/algorithms.h>
#include <brook/core/bfloat16.h>
#include <brook/core/half.h>

#include <algorithm>
#include <cmath>
#include <memory>

// From the sample.
void solveByConjugateGradients(brook::stream b, brook::stream x, int steps);

namespace bench {
namespace {

using brook::Shape;
using brook::stream;

uint32_t bitsAt(uint64_t seed, uint64_t index) {
    uint64_t bits = (index + (seed << 40)) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9U;
    return static_cast<uint32_t>((bits ^ bits >> 29) * 0x94d049bb133111ebU >> 32);
}

float fractionAt(uint64_t seed, uint64_t index) {
    return static_cast<float>(bitsAt(seed, index) >> 8) * 0x1p-24F;
}

template <typename T> Data blank(const Shape& shape) {
    return {shape,
            sizeof(T),
            [](const Shape& wanted) -> stream { return brook::Stream<T>(wanted); },
            {}};
}

/// `scalarAt` gives each scalar of the elements.
template <typename T, typename ScalarAt> Data made(const Shape& shape, ScalarAt scalarAt) {
    using Scalar = decltype(scalarAt(0));
    constexpr size_t scalars = sizeof(T) / sizeof(Scalar); // NOLINT(bugprone-sizeof-expression)
    Data data = blank<T>(shape);
    data.source = [=](void* to, size_t first, size_t count) {
#pragma omp parallel for
        for (size_t index = 0; index < count * scalars; ++index)
            static_cast<Scalar*>(to)[index] = scalarAt(first * scalars + index);
    };
    return data;
}

template <typename T = float>
Data reals(const Shape& shape, int seed, float low = -1, float high = 1) {
    return made<T>(shape,
                   [=](size_t index) { return low + (high - low) * fractionAt(seed, index); });
}

template <typename T> Data integers(const Shape& shape) {
    return made<T>(shape, [](size_t index) { return static_cast<T>(bitsAt(1, index)); });
}

/// Of a kernel with one input, and an output like it.
template <typename Kernel> Work filter(const Data& input, Kernel kernel) {
    Data output = input;
    output.source = nullptr;
    return {input.shape, {input}, output, [=](const Streams& in, const stream& out) {
                kernel(in[0], out);
            }};
}

} // namespace

size_t Data::count() const {
    size_t product = 1;
    for (int dimension = 0; dimension < shape.rank(); ++dimension) product *= shape[dimension];
    return product;
}

Work works::saxpy(Shape shape) {
    return {shape,
            {reals(shape, 1), reals(shape, 2)},
            blank<float>(shape),
            [](const Streams& in, const stream& out) { ::saxpy(SAXPY_FACTOR, in[0], in[1], out); }};
}

Work works::scan(int count) {
    return filter(integers<int>(Shape(count)),
                  [](const stream& in, const stream& out) { brook::inclusiveScan(in, out); });
}

// Small whole numbers, whose sums are exact in any order.
Work works::floatScan(int count) {
    Work work = scan(count);
    work.inputs = {made<float>(
        Shape(count), [](size_t index) { return static_cast<float>(bitsAt(1, index) % 7) - 3; })};
    work.output = blank<float>(Shape(count));
    return work;
}

Work works::compaction(int count) {
    const Shape shape(count);
    const size_t half = count / 2;
    const Data flags = made<bool>(
        shape, [=](size_t index) { return (bitsAt(2, index % half) & 1) == index / half; });
    return {shape,
            {integers<int>(shape), flags},
            blank<int>(Shape(count / 2)),
            {},
            0,
            [](const Streams& in) { return brook::compact(in[0], in[1]); }};
}

Work works::sort(int count) {
    return filter(integers<uint>(Shape(count)),
                  [](const stream& in, const stream& out) { brook::sort(in, out); });
}

Work works::sortPairs(int count) {
    const Shape shape(count);
    return {shape,
            {integers<uint>(shape), reals(shape, 2)},
            blank<float>(shape),
            [=](const Streams& in, const stream& out) {
                brook::sortByKey(in[0], in[1], brook::Stream<uint>(shape), out);
            }};
}

Work works::byteHistogram(int count) {
    return {Shape(count),
            {integers<uchar>(Shape(count))},
            blank<int>(Shape(HISTOGRAM_BINS)),
            [](const Streams& in, const stream& out) { brook::histogram(in[0], out); }};
}

Work works::floatHistogram(int count) {
    return {Shape(count),
            {reals(Shape(count), 1, 0, 1)},
            blank<int>(Shape(HISTOGRAM_BINS)),
            [](const Streams& in, const stream& out) { brook::histogram(in[0], out, 0.0, 1.0); }};
}

Work works::narrowProduct(int size, bool isBfloat) {
    const Shape shape(size, size);
    const auto matrix = [&](int seed) {
        const auto at = [=](size_t index) { return 2 * fractionAt(seed, index) - 1; };
        return isBfloat ? made<bfloat16>(shape, [=](size_t index) { return bfloat16(at(index)); })
                        : made<half>(shape, [=](size_t index) { return half(at(index)); });
    };
    return {shape,
            {matrix(1), matrix(2)},
            blank<float>(shape),
            [](const Streams& in, const stream& out) { brook::matrixProduct(in[0], in[1], out); },
            1e-3};
}

Work works::triples(Shape shape) {
    Work work = filter(reals<float3>(shape, 1), [](const stream& in, const stream& out) {
        scaleTriples(SAXPY_FACTOR, in, out);
    });
    work.output = made<float3>(
        shape, [](size_t index) { return SAXPY_FACTOR * (2 * fractionAt(1, index) - 1); });
    return work;
}

Work works::bytes(Shape shape) {
    Work work = filter(integers<uchar>(shape), invertBytes);
    work.output =
        made<uchar>(shape, [](size_t index) { return static_cast<uchar>(~bitsAt(1, index)); });
    return work;
}

Work works::sums(Shape shape, Shape results) {
    const auto exactSum = [=](size_t result) {
        const int64_t height = shape[0] / results[0];
        const int64_t width = shape[1] / results[1];
        const size_t corner = result / results[1] * height * shape[1] + result % results[1] * width;
        double total = 0;
        for (int64_t y = 0; y < height; ++y)
            for (int64_t x = 0; x < width; ++x) total += fractionAt(1, corner + y * shape[1] + x);
        return static_cast<float>(total);
    };
    return {shape,
            {reals(shape, 1, 0, 1)},
            made<float>(results, exactSum),
            [](const Streams& in, const stream& out) { sum(in[0], out); },
            1e-5};
}

Work works::stencil(Shape shape, bool byFloats) {
    return byFloats ? filter(reals(shape, 1), stencilByFloats) : filter(reals(shape, 1), ::stencil);
}

Work works::blur(Shape shape, bool byFloats) {
    return byFloats ? filter(reals(shape, 1), blurByFloats) : filter(reals(shape, 1), ::blur);
}

Work works::byteBlur(Shape shape) { return filter(integers<uchar>(shape), blurBytes); }

Work works::transpose(Shape shape) {
    Work work = filter(reals(shape, 1), ::transpose);
    work.inputs[0].shape = Shape(shape[1], shape[0]);
    return work;
}

Work works::product(int size, bool fastMath) {
    const Shape shape(size, size);
    const auto call = [=](const Streams& in, const stream& out) {
        fastMath ? fastProduct(in[0], in[1], size, out) : ::product(in[0], in[1], size, out);
    };
    return {
        shape, {reals(shape, 1), reals(shape, 2)}, blank<float>(shape), call, fastMath ? 1e-3 : 0};
}

Work works::mandelbrot(int size) {
    const auto call = [=](const Streams& /*in*/, const stream& out) {
        ::mandelbrot(-2, -1.5F, 3.0F / static_cast<float>(size), MANDELBROT_LIMIT, out);
    };
    return {Shape(size, size), {}, blank<int>(Shape(size, size)), call};
}

Work works::blackScholes(int count) {
    const Shape shape(count);
    const auto call = [](const Streams& in, const stream& out) {
        ::blackScholes(in[0], in[1], in[2], INTEREST_RATE, VOLATILITY, out);
    };
    return {shape,
            {reals(shape, 1, 5, 30), reals(shape, 2, 1, 100), reals(shape, 3, 0.25F, 10)},
            blank<float>(shape),
            call,
            1e-4};
}

Work works::nBody(int count) {
    const Shape shape(count);
    return {shape,
            {reals<float4>(shape, 1)},
            blank<float3>(shape),
            [=](const Streams& in, const stream& out) { ::nBody(in[0], in[0], count, out); }};
}

// Rows have 4 to 28 entries, in a band around the diagonal.
Work works::sparseProduct(int rows) {
    constexpr int meanLength = 16;
    constexpr int band = 1 << 14;
    const Shape entries((rows + 1) * meanLength);
    const auto startOf = [](size_t row) {
        return static_cast<int>(row * meanLength + bitsAt(1, row) % 13);
    };
    const auto columnOf = [=](size_t entry) {
        return static_cast<int>((entry / meanLength + bitsAt(2, entry) % band) % rows);
    };
    return {Shape(rows),
            {made<int>(Shape(rows + 1), startOf), made<int>(entries, columnOf), reals(entries, 3),
             reals(Shape(rows), 4)},
            blank<float>(Shape(rows)),
            [](const Streams& in, const stream& out) {
                ::sparseProduct(in[0], in[1], in[2], in[3], out);
            }};
}

Work works::hash(int count) { return filter(integers<uint>(Shape(count)), ::hash); }

Work works::fourMapsAndASum(int count, bool fuses) {
    const Shape shape(count);
    const auto exactSum = [=](size_t /*result*/) {
        double total = 0;
        for (int index = 0; index < count; ++index)
            total +=
                0.5 * (std::pow(SAXPY_FACTOR * fractionAt(1, index) + fractionAt(2, index), 2) + 1);
        return static_cast<float>(total);
    };
    const auto call = [=](const Streams& in, const stream& out) {
        const brook::Stream<float> a(shape), b(shape), c(shape), d(shape);
        const auto next = [&](const stream& temporary) {
            if (!fuses) temporary.isSync();
            return temporary;
        };
        ::saxpy(SAXPY_FACTOR, in[0], in[1], a);
        square(next(a), b);
        shift(next(b), 1, c);
        halve(next(c), d);
        sum(next(d), out);
    };
    return {shape,
            {reals(shape, 1, 0, 1), reals(shape, 2, 0, 1)},
            made<float>(Shape(1), exactSum),
            call,
            1e-4};
}

Work works::matrixVector(int size) {
    const Shape shape(size, size);
    const auto call = [=](const Streams& in, const stream& out) {
        const brook::Stream<float> products(shape);
        multiply(in[0], in[1], products);
        sum(products, out);
    };
    return {shape,
            {reals(shape, 1), reals(Shape(1, size), 2)},
            blank<float>(Shape(size, 1)),
            call,
            1e-3};
}

Work works::conjugateGradients(int size) {
    Work work = filter(reals(Shape(size, size), 1), [](const stream& b, const stream& x) {
        solveByConjugateGradients(b, x, SOLVER_STEPS);
        x.isSync();
    });
    work.tolerance = 1e-3;
    return work;
}

Work works::tinySteps(bool repeats) {
    const Shape shape(16, 16);
    const auto calls = std::make_shared<int>(0);
    const auto call = [=](const Streams& in, const stream& out) {
        ::stencil(in[0], out);
        lookAhead(out, repeats ? 0.0F : static_cast<float>(++*calls), in[0]);
    };
    return {shape, {reals(shape, 1)}, blank<float>(shape), call};
}

} // namespace bench
