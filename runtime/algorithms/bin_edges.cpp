#include "bin_edges.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

namespace brook::algorithms {
namespace {

/// A sum with no rounding, as a floating-point expansion: parts that do not overlap, smallest
/// first.
class ExactSum {
public:
    /// Adds `value * count`. The halves of a value have 32 bits, so their products are exact.
    void add(long double value, int count) {
        const long double split = value * (0x1p32L + 1);
        const long double upper = split - (split - value);
        addPart(upper * count);
        addPart((value - upper) * count);
    }

    bool isPositive() const { return size_ > 0 && parts_[size_ - 1] > 0; }
    long double rounded() const {
        return std::accumulate(parts_.begin(), parts_.begin() + size_, 0.0L);
    }

private:
    void addPart(long double carried) {
        if (carried == 0) return;
        int kept = 0;
        for (int index = 0; index < size_; ++index) {
            const long double part = parts_[index];
            const long double sum = carried + part;
            const long double ofPart = sum - carried;
            const long double error = (carried - (sum - ofPart)) + (part - ofPart);
            if (error != 0) parts_[kept++] = error;
            carried = sum;
        }
        if (carried != 0) parts_[kept++] = carried;
        size_ = kept;
    }

    std::array<long double, 6> parts_{}; ///< Enough for three products.
    int size_ = 0;
};

template <typename T> constexpr T lowestOf = std::numeric_limits<T>::lowest();
template <typename T> constexpr T highestOf = std::numeric_limits<T>::max();

template <typename T> T saturated(long double value) {
    return static_cast<T>(std::clamp<long double>(value, lowestOf<T>, highestOf<T>));
}

template <typename T> T neighbourOf(T value, bool isAbove) {
    if constexpr (std::is_integral_v<T>)
        return isAbove ? value + 1 : value - 1;
    else
        return std::nextafter(value, isAbove ? highestOf<T> : lowestOf<T>);
}

/// The lowest T that is not below edge `index`, if there is one.
template <typename T> std::optional<T> firstValueFrom(const BinRange& range, int index) {
    ExactSum timesBins;
    timesBins.add(range.low, range.bins - index);
    timesBins.add(range.high, index);
    const auto isBelowEdge = [&](T value) {
        ExactSum difference = timesBins;
        difference.add(value, -range.bins);
        return difference.isPositive();
    };
    T value = saturated<T>(timesBins.rounded() / range.bins);
    // Only a 64-bit integer is finer than the rounded edge, and so may start more than a step off.
    while (std::is_integral_v<T> && value > lowestOf<T> && !isBelowEdge(value))
        value = neighbourOf(value, false);
    while (isBelowEdge(value)) {
        if (value == highestOf<T>) return std::nullopt;
        value = neighbourOf(value, true);
    }
    return value;
}

template <typename T, typename Real>
void findCountedValues(const BinRange& range, BinEdges<T, Real>& found) {
    // A limit stands for the float nearest to it, so that 0.1f counts in a range up to 0.1.
    if (!range.hasIntegers) {
        found.lowest = saturated<T>(range.low);
        found.highest = saturated<T>(range.high);
        return;
    }
    const std::optional<T> first = firstValueFrom<T>(range, 0);
    const std::optional<T> end = firstValueFrom<T>(range, range.bins);
    const bool isEmpty = first == end;
    found.lowest = isEmpty ? 1 : *first;
    found.highest = isEmpty ? 0 : end ? neighbourOf(*end, false) : highestOf<T>;
}

template <typename T, typename Real>
void findEstimate(const BinRange& range, BinEdges<T, Real>& found) {
    constexpr long double epsilon = std::numeric_limits<Real>::epsilon();
    const long double largest = std::max(std::abs(range.low), std::abs(range.high));
    const long double width = range.high - range.low;
    const long double scale = range.bins / width;
    // Where the estimate could overflow or underflow, the search takes in all the edges.
    if (largest > highestOf<Real> / 4 || scale > highestOf<Real> ||
        scale < std::numeric_limits<Real>::min()) {
        found.slack = 2 * static_cast<Real>(range.bins);
        return;
    }
    // Between whole limits, an integer's place is a multiple of 1 / width. Moved up by half of
    // that, it is still in its bin, and well clear of the edges.
    const bool isWhole = range.hasIntegers && std::floor(range.low) == range.low &&
                         std::floor(range.high) == range.high;
    const long double origin = range.low - (isWhole ? 0.5L / range.bins : 0);
    found.origin = static_cast<Real>(origin);
    found.scale = static_cast<Real>(scale);

    // Twice the errors: those of the two operands, and of four roundings of up to half an epsilon.
    const long double ofValue = range.hasIntegers ? largest * epsilon : 0;
    const long double error =
        2 * (std::abs(found.origin - origin) + ofValue) * scale + 4 * epsilon * range.bins;
    if (isWhole && error < 0.5L / width) return;
    // Scaling by a power of two rounds nothing.
    int exponent = 0;
    if (!range.hasIntegers && range.low == 0 && std::frexp(found.scale, &exponent) == 0.5 &&
        width * found.scale == range.bins)
        return;
    found.slack = saturated<Real>(error + (isWhole ? 0.5L / width : 0));
}

} // namespace

template <typename T, typename Real> BinEdges<T, Real> findBinEdges(const BinRange& range) {
    BinEdges<T, Real> found{.lastBin = range.bins - 1};
    findCountedValues(range, found);
    findEstimate(range, found);
    if (found.slack == 0) return found;
    found.edges.reserve(range.bins);
    found.edges.push_back(found.lowest);
    for (int index = 1; index < range.bins; ++index) {
        const std::optional<T> edge = firstValueFrom<T>(range, index);
        if (!edge) break;
        found.edges.push_back(*edge);
    }
    found.lastBin = static_cast<int>(found.edges.size()) - 1;
    return found;
}

template BinEdges<float, float> findBinEdges(const BinRange&);
template BinEdges<double, double> findBinEdges(const BinRange&);
template BinEdges<long, double> findBinEdges(const BinRange&);
template BinEdges<unsigned long, double> findBinEdges(const BinRange&);

} // namespace brook::algorithms
