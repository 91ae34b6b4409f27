// The standard library. docs/library.md has the rules. Link with -lbrook_algorithms -lbrook.
#ifndef BROOK_ALGORITHMS_H
#define BROOK_ALGORITHMS_H

#include <brook/Stream.h>
#include <brook/core/generated.h>

namespace brook {
namespace detail {

/// A `reduce` kernel with one input, as its function or as its object.
class Reducer {
public:
    typedef void (*Function)(stream, stream);

    Reducer(Function given) : function_(given) {}
    template <typename Kernel>
    Reducer(const KernelObject<Kernel>& /*object*/) : function_(callObject<Kernel>) {}

    Function function() const { return function_; }

private:
    // NOLINTBEGIN(performance-unnecessary-value-param): a kernel's own signature, in C++98
    template <typename Kernel> static void callObject(stream values, stream result) {
        Kernel()(values, result);
    }
    // NOLINTEND(performance-unnecessary-value-param)

    Function function_;
};

} // namespace detail

// Not the streams' own namespace, so that argument-dependent lookup never finds our `sum` for a
// call of the program's.
namespace algorithms {

typedef const BasicStream& In;
typedef const BasicStream& Out;
/// A number of any type, or an element of the stream's own type.
typedef const detail::AnyValue& Value;
/// A variable, or a stream whose extents divide the input's.
typedef const detail::AnyResult& Result;

// A dimension counts from 0 for the slowest, or from -1 for the fastest.

BROOK_API void fill(Out to, Value value);
/// Element number i, in row-major order, becomes `first + step * i`.
BROOK_API void iota(Out to, Value first = 0, Value step = 1);
/// The same, where i is the position in one dimension.
BROOK_API void iota(Out to, Value first, Value step, int dimension);
BROOK_API void copy(In from, Out to);
BROOK_API void convert(In from, Out to);

/// Random floats in [0, 1), or random integers from their type's whole range.
BROOK_API void uniform(Out to, uint64_t seed);
/// Random numbers in [low, high).
BROOK_API void uniform(Out to, uint64_t seed, Value low, Value high);
BROOK_API void normal(Out to, uint64_t seed, Value mean = 0, Value deviation = 1);

BROOK_API void sum(In values, Result result);
BROOK_API void product(In values, Result result);
// The brackets keep macros of these names away.
BROOK_API void(min)(In values, Result result);
BROOK_API void(max)(In values, Result result);
/// The row-major number of the first lowest element of each block.
BROOK_API void argmin(In values, Result result);
BROOK_API void argmax(In values, Result result);
/// These test the elements for not being zero.
BROOK_API void count(In values, Result result);
BROOK_API void any(In values, Result result);
BROOK_API void all(In values, Result result);
BROOK_API void dot(In left, In right, Result result);

enum Operator { Plus, Times, Minimum, Maximum };

BROOK_API void inclusiveScan(In from, Out to, Operator op = Plus, int dimension = -1);
BROOK_API void exclusiveScan(In from, Out to, Operator op = Plus, int dimension = -1);
BROOK_API void inclusiveScan(In from, Out to, detail::Reducer kernel, int dimension = -1);
BROOK_API void exclusiveScan(In from, Out to, detail::Reducer kernel, Value first,
                             int dimension = -1);

enum Order { Ascending, Descending };

BROOK_API void sort(In from, Out to, Order order = Ascending, int dimension = -1);
BROOK_API void sortByKey(In keys, In values, Out sortedKeys, Out sortedValues,
                         Order order = Ascending, int dimension = -1);
/// The positions, in that dimension, from which `sort` would take its elements.
BROOK_API void argsort(In keys, Out indices, Order order = Ascending, int dimension = -1);

/// The values whose flags are not zero, as a 1D stream.
BROOK_API stream compact(In values, In flags);
/// The slices whose flags are not zero.
BROOK_API stream compact(In values, In flags, int dimension);

/// Element i of `counts` becomes the number of integers that equal i.
BROOK_API void histogram(In values, Out counts, int dimension = -1);
/// The bins share the range from `low` to `high` equally. Floats that equal `high` count in the
/// last bin, and such integers in none.
BROOK_API void histogram(In values, Out counts, long double low, long double high,
                         int dimension = -1);

/// to[i] = from[indices[i]], with elements numbered in row-major order.
BROOK_API void gather(In from, In indices, Out to);
/// The indices are positions in one dimension: one for each element of `to`, or for each slice.
BROOK_API void gather(In from, In indices, Out to, int dimension);
/// to[indices[i]] = from[i]. Of several with one index, the last wins.
BROOK_API void scatter(In from, In indices, Out to);
BROOK_API void scatter(In from, In indices, Out to, int dimension);

/// The same elements in row-major order.
BROOK_API void reshape(In from, Out to);
BROOK_API stream reshape(In from, const Shape& shape);
/// Exchanges the last two dimensions.
BROOK_API void transpose(In from, Out to);
BROOK_API stream transpose(In from);
/// Dimension d of the result is dimension order[d] of `from`.
BROOK_API void permute(In from, Out to, const Shape& order);
BROOK_API stream permute(In from, const Shape& order);
// If `to` is `from` and the shape changes, it is replaced by a new stream.
BROOK_API void transpose(In from, BasicStream& to);
BROOK_API void permute(In from, BasicStream& to, const Shape& order);

/// Multiplies the matrices in the last two dimensions; any before those index a batch. `right` may
/// be a vector.
BROOK_API void matrixProduct(In left, In right, Out to);

/// `to` holds complex numbers, as float2 or double2. The inverses divide by the length.
BROOK_API void fft(In from, Out to, int dimension = -1);
BROOK_API void inverseFft(In from, Out to, int dimension = -1);
/// Transforms the last two dimensions.
BROOK_API void fft2(In from, Out to);
BROOK_API void inverseFft2(In from, Out to);

} // namespace algorithms

using namespace algorithms;

} // namespace brook

#endif
