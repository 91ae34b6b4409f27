// Arithmetic on shapes, and the checks of them.
#pragma once

#include "api/hooks.h"

#include <brook/algorithms.h>

#include <span>
#include <vector>

namespace brook::algorithms {

using namespace detail;

inline int64_t piecesOf(int64_t length, int64_t piece) { return (length + piece - 1) / piece; }

std::vector<int64_t> extentsOf(const Shape& shape);
Shape shapeOf(const std::vector<int64_t>& extents);
int64_t productOf(std::span<const int64_t> extents);
int64_t countOf(const Shape& shape);
Shape withExtent(const Shape& shape, int dimension, int64_t extent);
/// The strides of row-major order, x first.
long4 stridesOf(const Shape& shape);

/// Turns the user's number of a dimension, which may be negative, into one from 0.
int dimensionOf(In given, int dimension);
/// Fails unless the stream exists and has this shape.
void requireShape(In given, const char* name, const Shape& wanted);

/// A shape as three dimensions, of which the lines run along the second.
struct Lines {
    int64_t outer = 1;
    int64_t length = 1;
    int64_t inner = 1;

    static Lines along(In given, int dimension);
    /// A single line through all the elements.
    static Lines through(In given) { return {1, static_cast<int64_t>(given.size()), 1}; }
    Shape shape() const { return {outer, length, inner}; }
    Lines withLength(int64_t other) const { return {outer, other, inner}; }
};

/// Positions `first` up to `end` of each line of a stream of three dimensions.
stream partOfLines(In given, int64_t first, int64_t end);

/// For `Kernel::over`.
inline uint4 positions(int64_t x, int64_t y = 1, int64_t z = 1) { return uint4(x, y, z, 1); }

} // namespace brook::algorithms
