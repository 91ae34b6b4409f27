// The bins of a histogram over a range. Edge i is low + (high - low) * i / bins, with no rounding.
#pragma once

#include <limits>
#include <vector>

namespace brook::algorithms {

/// A long double holds every limit that a program can give, 64-bit integers included.
static_assert(std::numeric_limits<long double>::digits >= 64);

struct BinRange {
    long double low;
    long double high;
    bool hasIntegers; ///< Then `high` is left out. Floats that equal it count in the last bin.
    int bins;
};

/// What the kernels need to find the bins of values of type T, with arithmetic in Real.
template <typename T, typename Real> struct BinEdges {
    /// The first and the last value that are counted. They are out of order if there is none.
    T lowest{};
    T highest{};
    /// `(value - origin) * scale` is within `slack` of the value's exact place among the bins.
    Real origin{};
    Real scale{};
    Real slack{};
    /// The lowest value that reaches each bin. It is empty if there is no slack.
    std::vector<T> edges{};
    /// The last bin that a value of T can reach.
    int lastBin = 0;
};

/// For <float, float>, <double, double>, <long, double> and <ulong, double>.
template <typename T, typename Real> BinEdges<T, Real> findBinEdges(const BinRange& range);

} // namespace brook::algorithms
