// The ranges of floats that follow from integers and constants, as the subscripts of old programs
// do. It extends `Ranges`, and answers for the point that that is at.
#pragma once

#include "analysis/ranges.h"

namespace brook::analysis {

class FloatRanges {
public:
    /// Gives a result that is one known constant.
    using Source =
        std::function<std::optional<ir::Constant>(const ir::Instruction&, size_t result)>;

    FloatRanges(const ir::Kernel& kernel, Ranges& integers, Source source)
        : kernel_(kernel), integers_(integers), source_(std::move(source)) {}

    /// For a conversion or a comparison of floats, as `Ranges::piecesOf` gives them. Empty for any
    /// other value, and if nothing is known.
    std::vector<Range> integersOf(ir::Value value);

private:
    /// Both ends are finite, and no value is a NaN.
    struct Interval {
        double low = 0;
        double high = 0;
    };
    using Pieces = std::vector<Interval>; ///< Empty if nothing is known.

    Pieces find(ir::Value value);
    Pieces compute(const ir::Instruction& definition);
    Pieces apply(const ir::Instruction& operation, Interval a, Interval b) const;

    const ir::Kernel& kernel_;
    Ranges& integers_;
    Source source_;
    int depth_ = 0;
    int stepsLeft_ = 0; ///< Of one question.
};

} // namespace brook::analysis
