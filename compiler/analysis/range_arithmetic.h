// What each operation makes of its operands' ranges.
#pragma once

#include "analysis/ranges.h"

#include <span>

namespace brook::analysis {

/// The range of an operator's result, of the given type.
Range rangeOf(ir::Op op, std::span<const Range> operands, ir::Scalar type);
/// The same as two ranges where an index wraps around to the other end, as one for each product
/// where a few numbers are scaled, and otherwise as one.
std::vector<Range> piecesOf(ir::Op op, std::span<const Range> operands, ir::Scalar type);
/// The same for an add, sub or mul of unbounded integers.
Range exactRangeOf(ir::Op op, const Range& left, const Range& right);
/// What must be assumed for all of the range to fit the type.
std::optional<Assumptions> proveFit(const Range& range, ir::Scalar type);

/// Of a value that lies in either range.
Range unionOf(const Range& left, const Range& right);
/// The same for many ranges, in order and with gaps between them. The widest gaps are kept.
std::vector<Range> unionOf(std::vector<Range> pieces, size_t mostPieces);
/// Of a value that lies in both. The bounds of `newer` come first, but a symbol gains none.
Range intersectionOf(const Range& newer, const Range& older);
/// Of a value in `range` that differs from one in `other`.
Range without(Range range, const Range& other);

} // namespace brook::analysis
