// Arithmetic on positions, for mappings to emit.
#pragma once

#include "ir/builder.h"

#include <array>

namespace brook::codegen {

/// Of type i32, x first.
using Coordinates = std::array<ir::Value, ir::maxRank>;

Coordinates zip(ir::Builder& b, ir::Op op, const Coordinates& left, const Coordinates& right);

struct Division {
    ir::Value quotient;
    ir::Value remainder;
};
/// Of two i64 that are not negative. Skips the division when the quotient is zero.
Division divide(ir::Builder& b, ir::Value dividend, ir::Value divisor);

/// The coordinates of the element with this i64 number, in row-major order.
Coordinates unflatten(ir::Builder& b, ir::Value number, const Coordinates& extents);

/// The number of elements in a box, as an i64.
ir::Value productOf(ir::Builder& b, const Coordinates& extents);

/// Steps through a box in row-major order.
class Cursor {
public:
    Cursor(ir::Builder& builder, const Coordinates& start, const Coordinates& extents);

    Coordinates get();
    void set(const Coordinates& coordinates);
    /// The step must not go past the end of the row.
    void advance(ir::Value step);

private:
    ir::Builder& builder_;
    Coordinates extents_;
    std::array<int, ir::maxRank> variables_{};
};

} // namespace brook::codegen
