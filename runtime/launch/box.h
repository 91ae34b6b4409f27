// Where some elements lie in a block of memory.
#pragma once

#include "codegen/common/arguments.h"

#include <brook/core/shape.h>

#include <string>

namespace brook::runtime {

using codegen::Extents;

/// Of a stream in bytes, and of a call in positions. It leaves room for arithmetic in 64 bits.
inline constexpr double largestSize = 0x1p62;

/// Dimensions count from x, and those past the rank have extent 1. Strides are in elements.
struct Box {
    int rank = 0;
    Extents first{};
    Extents extents{};
    std::array<int64_t, ir::maxRank> strides{};
    /// Where coordinate 0 lies. It is not zero only in a window, which holds a part of a stream.
    int64_t origin = 0;

    /// Starts at element 0, and has no gaps.
    static Box dense(int rank, const Extents& extents);

    int64_t count() const { return codegen::productOf(extents); }
    int64_t offset() const;
    bool isDense() const;
    /// Whether two boxes of one block have an element in common.
    bool meets(const Box& other) const;
    bool operator==(const Box&) const = default;

    Shape shape() const;
    /// Throws Failure if that part does not lie inside this box.
    Box part(const Shape& begin, const Shape& end) const;
};

/// Throws Failure if no stream can have that shape.
Extents extentsOf(const Shape& shape);
Shape shapeOf(int rank, Extents extents);
/// "<3, 4>"
std::string describe(const Shape& shape);

} // namespace brook::runtime
