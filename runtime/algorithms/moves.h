// Moving elements of any type. Streams here have the shape <outer, length, inner> of Lines.
#pragma once

#include "types.h"

#include <numeric>

namespace brook::algorithms {

/// The largest of the kernels' units that an element is made of.
inline size_t unitOf(In given) { return std::gcd(typeOf(given).size, size_t{16}); }
/// An alias of the stream, with each element's units side by side in the last dimension.
inline stream inUnits(In given) {
    const Shape shape = given.shape();
    const int last = shape.rank() - 1;
    return aliasOf(given, withExtent(shape, last, shape[last] * typeOf(given).size / unitOf(given)),
                   bytes(unitOf(given)));
}

/// Gathers along each line. `indices` has ints, and an extent of 1 where lines share them.
stream taken(In from, In indices);
/// The same, but an index below zero keeps the element of `old`, which is resized to `lines`.
stream merged(In from, In indices, In old, const Lines& lines);

} // namespace brook::algorithms
