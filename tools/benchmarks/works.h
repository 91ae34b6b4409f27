// What is timed: the data, and our call. Data are made piece by piece from each element's number,
// so that every contender gets the same and the host holds little.
#pragma once

#include <brook/brook.h>

#include <functional>
#include <vector>

namespace bench {

/// Writes `count` elements, from number `first` on.
using Source = std::function<void(void* to, size_t first, size_t count)>;

struct Data {
    brook::Shape shape;
    size_t elementBytes = 0;
    brook::stream (*makeStream)(const brook::Shape&) = nullptr;
    Source source; ///< For an output, it is the known answer or empty.

    size_t count() const;
    size_t bytes() const { return count() * elementBytes; }
};

using Streams = std::vector<brook::stream>;

struct Work {
    brook::Shape positions;
    std::vector<Data> inputs;
    Data output;
    std::function<void(const Streams& inputs, const brook::stream& output)> call;
    /// For floats, relative to those above 1. Without one, the bytes must be equal.
    double tolerance = 0;
    /// In place of `call`, for what makes its own output.
    std::function<brook::stream(const Streams& inputs)> make{};
};

namespace works {

Work saxpy(brook::Shape shape);
Work triples(brook::Shape shape);
Work bytes(brook::Shape shape);
Work sums(brook::Shape shape, brook::Shape results);
Work stencil(brook::Shape shape, bool byFloats = false);
Work blur(brook::Shape shape, bool byFloats = false);
Work byteBlur(brook::Shape shape);
Work transpose(brook::Shape shape);
Work product(int size, bool fastMath = false);
Work mandelbrot(int size);
Work blackScholes(int count);
Work nBody(int count);
Work sparseProduct(int rows);
Work hash(int count);

// The standard library.
Work scan(int count);
Work floatScan(int count);
/// Half of the values are kept.
Work compaction(int count);
Work sort(int count);
Work sortPairs(int count);
Work byteHistogram(int count);
Work floatHistogram(int count);
/// Of `half` or of `bfloat16`, with a float result.
Work narrowProduct(int size, bool isBfloat);

// Chains of calls.
/// Unless `fuses`, each temporary is stored.
Work fourMapsAndASum(int count, bool fuses = true);
Work matrixVector(int size);
Work conjugateGradients(int size);
/// Two launches on tiny streams, which cannot fuse. Unless `repeats`, a constant keeps changing.
Work tinySteps(bool repeats);

} // namespace works
} // namespace bench
