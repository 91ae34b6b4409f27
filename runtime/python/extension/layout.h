// From the shape and strides of an array to those of a stream over the same memory.
#pragma once

#include "dims.h"

#include <optional>

namespace brook::python {

struct Layout {
    Dims shape;
    Dims strides; ///< In bytes.

    static Layout dense(const Dims& shape, int64_t elementBytes);

    bool operator==(const Layout&) const = default;
    /// `wanted` differs from the shape only by extents of 1.
    Layout withShape(const Dims& wanted) const;
    /// Dimension d of the result is dimension `order[d]`.
    Layout permuted(const Dims& order) const;
    /// Whether it has no gaps, apart from dimensions that repeat one element.
    bool isDense(int64_t elementBytes) const;
    /// Its dimensions, from the longest stride to the shortest.
    Dims orderInMemory() const;
};

Dims permuted(const Dims& values, const Dims& order);
Dims inverseOf(const Dims& order);
/// By NumPy's rules. Nothing if the two do not fit together.
std::optional<Dims> broadcast(const Dims& one, const Dims& other);

/// The steps that make an array's layout that of its stream.
struct Arrangement {
    Dims shape;                ///< The array's, with extents of 1 added.
    bool dropsRepeats = false; ///< A dimension with the stride 0 gets the extent 1.
    Dims order{};              ///< If given, the dimensions are permuted.
    Dims runs{};               ///< If given, so many dimensions in turn become one.

    /// False if gaps keep a run from becoming one dimension.
    bool apply(Layout& layout) const;
};

} // namespace brook::python
