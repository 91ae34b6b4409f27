#include "analysis/range_arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace brook::analysis {
namespace {

using ir::Op;
using ir::Scalar;
using Bounds = std::vector<Bound>;

constexpr double typicalSize = 1024;
/// An end beyond this comes from a type's limits, and says nothing of the program.
constexpr Wide largestUsefulEnd = 1 << 24;
constexpr Wide beyondAnyType = Wide{1} << 100;
constexpr size_t mostBounds = 3;
constexpr size_t mostNeeds = 12;

Wide magnitudeOf(Wide number) { return number < 0 ? -number : number; }

Assumptions both(Assumptions left, const Assumptions& right) {
    left.insert(right.begin(), right.end());
    return left;
}

void add(Bounds& bounds, Bound bound) {
    const auto isSame = [&](const Bound& each) { return each.value == bound.value; };
    if (bounds.size() < mostBounds && bound.value.isSimple() && bound.needs.size() <= mostNeeds &&
        std::ranges::none_of(bounds, isSame))
        bounds.push_back(std::move(bound));
}

Bounds withEnd(const Bounds& symbolic, Wide end) {
    Bounds all;
    if (magnitudeOf(end) <= largestUsefulEnd) all.push_back({static_cast<int64_t>(end)});
    all.insert(all.end(), symbolic.begin(), symbolic.end());
    return all;
}

Bounds lowsOf(const Range& range) { return withEnd(range.lows, range.low); }
Bounds highsOf(const Range& range) { return withEnd(range.highs, range.high); }

/// Adds the assumption that the polynomial is not negative, unless that is unlikely.
bool assumeNotNegative(const Polynomial& polynomial, Assumptions& needs) {
    if (typicalValueOf(polynomial) < 0) return false;
    if (!polynomial.isConstant()) needs.insert(polynomial);
    return true;
}

template <typename Combine>
Bounds pairwise(const Bounds& left, const Bounds& right, const Combine& combine) {
    Bounds all;
    for (const Bound& a : left)
        for (const Bound& b : right) {
            Bound bound{combine(a.value, b.value), both(a.needs, b.needs)};
            // The range's own ends already say as much.
            if (!bound.value.isConstant() || !bound.needs.empty()) add(all, std::move(bound));
        }
    return all;
}

Bounds needing(Bounds bounds, const Assumptions& more) {
    for (Bound& bound : bounds) bound.needs = both(bound.needs, more);
    return bounds;
}

/// Then its ends say all that is known, and no polynomial needs to be made.
bool isNumeric(const Range& range) { return range.lows.empty() && range.highs.empty(); }

Range scaledBy(const Range& range, int64_t factor) {
    const auto scaled = [&](const Bounds& bounds) {
        return bounds.empty() ? bounds : pairwise(bounds, {{factor}}, std::multiplies());
    };
    if (factor >= 0)
        return {range.low * factor, range.high * factor, scaled(range.lows), scaled(range.highs)};
    return {range.high * factor, range.low * factor, scaled(range.highs), scaled(range.lows)};
}

bool isSmallNumber(const Range& range) {
    return range.low == range.high && magnitudeOf(range.low) <= largestUsefulEnd;
}

Range sumOf(const Range& a, const Range& b) {
    if (isNumeric(a) && isNumeric(b)) return {a.low + b.low, a.high + b.high};
    return {a.low + b.low, a.high + b.high, pairwise(lowsOf(a), lowsOf(b), std::plus()),
            pairwise(highsOf(a), highsOf(b), std::plus())};
}

Range productOf(const Range& a, const Range& b) {
    if (isSmallNumber(b)) return scaledBy(a, static_cast<int64_t>(b.low));
    if (isSmallNumber(a)) return scaledBy(b, static_cast<int64_t>(a.low));
    Range product{beyondAnyType, -beyondAnyType};
    for (const Wide x : {a.low, a.high})
        for (const Wide y : {b.low, b.high}) {
            Wide corner = 0;
            if (__builtin_mul_overflow(x, y, &corner)) return {-beyondAnyType, beyondAnyType};
            product = {std::min(product.low, corner), std::max(product.high, corner)};
        }
    const auto needsOfA = proveAtLeast(a, 0);
    const auto needsOfB = proveAtLeast(b, 0);
    if (!needsOfA || !needsOfB) return product;
    const Assumptions needs = both(*needsOfA, *needsOfB);
    product.lows = {{0, needs}};
    // So that a product of sizes is known to be a sound divisor.
    if (const auto ofA = proveAtLeast(a, 1), ofB = proveAtLeast(b, 1); ofA && ofB)
        product.lows.push_back({1, both(*ofA, *ofB)});
    product.highs = needing(pairwise(highsOf(a), highsOf(b), std::multiplies()), needs);
    return product;
}

/// Of a value that equals one in `exact` if that fits the type, and otherwise wraps around.
Range fitted(const Range& exact, Scalar type) {
    Range range = Range::ofType(type);
    if (exact.low >= range.low && exact.high <= range.high) return exact;
    if (const auto needs = proveFit(exact, type)) {
        for (Bound& low : needing(lowsOf(exact), *needs)) add(range.lows, std::move(low));
        for (Bound& high : needing(highsOf(exact), *needs)) add(range.highs, std::move(high));
    }
    return range;
}

/// Bounds that hold for a value under either list. `sign` is 1 for upper bounds, and -1 for lower.
Bounds looserOf(const Bounds& left, const Bounds& right, int sign) {
    Bounds all;
    for (const Bound& a : left)
        for (const Bound& b : right) {
            Assumptions needs = both(a.needs, b.needs);
            const Polynomial lead = (a.value - b.value) * sign;
            const bool isLeft = typicalValueOf(lead) >= 0;
            assumeNotNegative(isLeft ? lead : lead * -1, needs);
            const Polynomial& value = isLeft ? a.value : b.value;
            if (!value.isConstant() || !needs.empty()) add(all, {value, std::move(needs)});
        }
    return all;
}

Bounds joined(const Bounds& first, const Bounds& second) {
    Bounds all;
    for (const Bounds* bounds : {&first, &second})
        for (const Bound& bound : *bounds) add(all, bound);
    return all;
}

Range minimumOf(const Range& a, const Range& b) {
    if (isNumeric(a) && isNumeric(b)) return {std::min(a.low, b.low), std::min(a.high, b.high)};
    return {std::min(a.low, b.low), std::min(a.high, b.high), looserOf(lowsOf(a), lowsOf(b), -1),
            joined(b.highs, a.highs)};
}

Range quotientOf(const Range& dividend, Wide low, Wide high) {
    Range range{low, high};
    if (const auto needs = proveAtLeast(dividend, 0); needs && low < 0) range.lows = {{0, *needs}};
    return range;
}

/// For the remainder by a known period, if the dividend does not pass a multiple of it.
std::optional<Range> withinPeriod(const Range& dividend, const Range& period) {
    if (period.low != period.high || period.low <= 0) return std::nullopt;
    const Wide low = (dividend.low % period.low + period.low) % period.low;
    const Wide high = low + dividend.high - dividend.low;
    return high < period.low ? std::optional(Range{low, high}) : std::nullopt;
}

Range remainderOf(const Range& dividend, const Range& divisor, Range range) {
    if (const auto exact = withinPeriod(dividend, divisor); exact && dividend.low >= 0)
        return *exact;
    if (divisor.low > 0) {
        range.low = std::clamp(dividend.low, 1 - divisor.high, Wide{0});
        range.high = std::clamp(dividend.high, Wide{0}, divisor.high - 1);
    }
    if (const auto needs = proveAtLeast(dividend, 0); needs && range.low < 0)
        range.lows = {{0, *needs}};
    if (const auto needs = proveAtLeast(divisor, 1))
        range.highs = needing(pairwise(divisor.highs, {{1}}, std::minus()), *needs);
    return range;
}

Range borderOf(Op op, const Range& index, const Range& length) {
    if (index.low >= 0 && index.high < length.low) return index;
    if (const auto exact = withinPeriod(index, length)) {
        const Wide last = length.low - 1;
        const bool isReflected = op == Op::Mirror && (index.low - exact->low) / length.low % 2 != 0;
        return isReflected ? Range{last - exact->high, last - exact->low} : *exact;
    }
    Range range{0, std::max(length.high - 1, Wide{0})};
    if (const auto needs = proveAtLeast(length, 1))
        range.highs = needing(pairwise(length.highs, {{1}}, std::minus()), *needs);
    return range;
}

/// Each product, if one factor is known and the other has few values, as in `plane * count + x`.
std::vector<Range> multiplesOf(Range few, Range known, Scalar type) {
    constexpr Wide mostValues = 32;
    if (known.low != known.high) std::swap(few, known);
    std::vector<Range> products;
    if (known.low == known.high && few.high - few.low < mostValues)
        for (Wide each = few.low; each <= few.high; ++each)
            products.push_back(rangeOf(Op::Mul, std::array{Range{each, each}, known}, type));
    return products;
}

/// The period of `value & mask`, if that keeps the lowest bits.
std::optional<Range> periodOfMask(const Range& mask) {
    const bool isLow = mask.low == mask.high && mask.low >= 0 && (mask.low & (mask.low + 1)) == 0;
    return isLow ? std::optional(Range{mask.low + 1, mask.low + 1}) : std::nullopt;
}

Range maskedOf(const Range& value, const Range& mask, Range range) {
    if (const auto period = periodOfMask(mask))
        if (const auto exact = withinPeriod(value, *period)) return *exact;
    // Clearing the lowest bits keeps the order.
    if (mask.low == mask.high && mask.low < 0 && periodOfMask({~mask.low, ~mask.low}) &&
        isNumeric(value))
        return {value.low & mask.low, value.high & mask.low};
    for (const Range* each : {&value, &mask})
        if (each->low >= 0) range = {0, std::min(range.high, each->high)};
    if (const auto needs = proveAtLeast(mask, 0)) {
        if (range.low < 0) range.lows = {{0, *needs}};
        range.highs = needing(mask.highs, *needs);
    }
    return range;
}

Range truthOf(bool isSure, bool isPossible) { return {isSure, isPossible}; }

Range comparisonOf(Op op, const Range& a, const Range& b) {
    if (op == Op::Lt) return truthOf(a.high < b.low, a.low < b.high);
    if (op == Op::Le) return truthOf(a.high <= b.low, a.low <= b.high);
    const bool areEqual = a.high == b.low && a.low == b.high;
    const bool overlap = a.low <= b.high && b.low <= a.high;
    return op == Op::Eq ? truthOf(areEqual, overlap) : truthOf(!overlap, !areEqual);
}

Range logicOf(Op op, const Range& a, const Range& b) {
    if (op == Op::And) return {a.low & b.low, a.high & b.high};
    if (op == Op::Or) return {a.low | b.low, a.high | b.high};
    return comparisonOf(Op::Ne, a, b);
}

int degreeOf(const Polynomial& polynomial) {
    size_t degree = 0;
    for (const auto& term : polynomial.terms()) degree = std::max(degree, term.first.size());
    return static_cast<int>(degree);
}

} // namespace

Range Range::ofType(Scalar type) {
    if (type == Scalar::Bool) return {0, 1};
    const Wide count = Wide{1} << bitsOf(type);
    return isSigned(type) ? Range{-count / 2, count / 2 - 1} : Range{0, count - 1};
}

Range Range::ofConstant(ir::Constant value) {
    const Wide number = isSigned(value.type) ? Wide{value.asInteger()} : Wide{value.bits};
    return {number, number};
}

Range Range::ofSymbol(Atom symbol, int64_t least) {
    return {least, INT32_MAX, {{symbol}}, {{symbol}}};
}

double typicalValueOf(const Polynomial& polynomial) {
    double sum = 0;
    for (const auto& [product, coefficient] : polynomial.terms())
        sum += static_cast<double>(coefficient) * std::pow(typicalSize, product.size());
    return sum;
}

std::optional<Assumptions> proveAtLeast(const Range& range, int64_t least) {
    if (range.low >= least) return Assumptions{};
    for (const Bound& low : range.lows)
        if (Assumptions needs = low.needs; assumeNotNegative(low.value - least, needs))
            return needs;
    return std::nullopt;
}

// A stencil's `x + 1` reaches past a typical extent, and `y * width + x` just fills one.
std::optional<Assumptions> proveBelow(const Range& range, Atom extent) {
    for (const Bound& high : highsOf(range)) {
        const int degree = degreeOf(high.value);
        if (degree > 0 && typicalValueOf(high.value) >= std::pow(typicalSize, degree)) continue;
        const Polynomial room = Polynomial(extent) - high.value - 1;
        return room.isConstant() ? high.needs : both(high.needs, {room});
    }
    return std::nullopt;
}

std::optional<Assumptions> proveFit(const Range& range, Scalar type) {
    const Range limits = Range::ofType(type);
    if (range.low >= limits.low && range.high <= limits.high) return Assumptions{};
    if (sizeOf(type) != sizeof(int32_t)) return std::nullopt;
    auto needs = proveAtLeast(range, static_cast<int64_t>(limits.low));
    if (!needs || range.high <= limits.high) return needs;
    for (const Bound& high : range.highs)
        if (Assumptions all = both(*needs, high.needs);
            assumeNotNegative(Polynomial(static_cast<int64_t>(limits.high)) - high.value, all))
            return all;
    return std::nullopt;
}

Range exactRangeOf(Op op, const Range& left, const Range& right) {
    if (op == Op::Mul) return productOf(left, right);
    return sumOf(left, op == Op::Add ? right : scaledBy(right, -1));
}

Range rangeOf(Op op, std::span<const Range> operands, Scalar type) {
    const Range& a = operands.front();
    const Range& b = operands.back();
    Range any = Range::ofType(type);
    if (isComparison(op)) return comparisonOf(op, a, b);
    if (type == Scalar::Bool) return logicOf(op, a, b);
    const bool isShiftKnown = b.low == b.high && b.low >= 0 && b.low < bitsOf(type);
    const int shift = isShiftKnown ? static_cast<int>(b.low) : 0;
    switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return fitted(exactRangeOf(op, a, b), type);
    case Op::Neg: return fitted(scaledBy(a, -1), type);
    case Op::Convert:
    case Op::Bitcast: return fitted(a, type);
    case Op::Min: return minimumOf(a, b);
    case Op::Max: return scaledBy(minimumOf(scaledBy(a, -1), scaledBy(b, -1)), -1);
    case Op::Rem: return remainderOf(a, b, any);
    case Op::Wrap:
    case Op::Mirror: return borderOf(op, a, b);
    case Op::And: return maskedOf(a, b, any);
    case Op::Div:
        if (b.low <= 0) return any;
        return quotientOf(a, std::min(a.low / b.low, a.low / b.high),
                          std::max(a.high / b.low, a.high / b.high));
    case Op::Shr: return isShiftKnown ? quotientOf(a, a.low >> shift, a.high >> shift) : any;
    case Op::Shl:
        return isShiftKnown ? fitted(productOf(a, {Wide{1} << shift, Wide{1} << shift}), type)
                            : any;
    case Op::Or:
    case Op::Xor:
        if (a.low < 0 || b.low < 0) return any;
        return {0, (Wide{1} << std::bit_width(static_cast<uint64_t>(a.high | b.high))) - 1};
    default: return any;
    }
}

std::vector<Range> piecesOf(Op op, std::span<const Range> operands, Scalar type) {
    const Range& a = operands.front();
    if (op == Op::Mul)
        if (auto products = multiplesOf(a, operands.back(), type); !products.empty())
            return products;
    const std::optional<Range> period = op == Op::And ? periodOfMask(operands.back())
                                        : op == Op::Rem || isBorder(op)
                                            ? std::optional(operands.back())
                                            : std::nullopt;
    if (!period || type == Scalar::Bool || period->low != period->high ||
        a.high - a.low >= period->low || withinPeriod(a, *period))
        return {rangeOf(op, operands, type)};
    const Wide seam = a.high - withinPeriod({a.high, a.high}, *period).value().low;
    return {rangeOf(op, std::array{Range{a.low, seam - 1}, operands.back()}, type),
            rangeOf(op, std::array{Range{seam, a.high}, operands.back()}, type)};
}

Range unionOf(const Range& left, const Range& right) {
    if (isNumeric(left) && isNumeric(right))
        return {std::min(left.low, right.low), std::max(left.high, right.high)};
    return {std::min(left.low, right.low), std::max(left.high, right.high),
            looserOf(lowsOf(left), lowsOf(right), -1), looserOf(highsOf(left), highsOf(right), 1)};
}

std::vector<Range> unionOf(std::vector<Range> pieces, size_t mostPieces) {
    std::ranges::sort(pieces, {}, &Range::low);
    for (Wide narrowestGap = 1;; narrowestGap *= 2) {
        std::vector<Range> joined;
        for (const Range& each : pieces)
            if (!joined.empty() && each.low - joined.back().high <= narrowestGap)
                joined.back() = unionOf(joined.back(), each);
            else
                joined.push_back(each);
        if (joined.size() <= mostPieces) return joined;
        pieces = std::move(joined);
    }
}

Range intersectionOf(const Range& newer, const Range& older) {
    Range range{std::max(newer.low, older.low), std::min(newer.high, older.high), older.lows,
                older.highs};
    // After `radius <= x`, the launch's size would be a bound of the radius, and a bad one to
    // assume.
    const bool isSymbol = older.lows.size() == 1 && older.highs.size() == 1 &&
                          older.lows[0].value == older.highs[0].value &&
                          older.lows[0].value.terms().size() == 1;
    if (!isSymbol) {
        range.lows = joined(newer.lows, older.lows);
        range.highs = joined(newer.highs, older.highs);
    }
    // No value lies in both, so the code cannot be reached.
    return range.low <= range.high ? range : older;
}

// A value that cannot pass the other's end, and differs from it, stays short of that end.
Range without(Range range, const Range& other) {
    if (other.low == other.high && range.low < range.high) {
        range.low += range.low == other.low;
        range.high -= range.high == other.high;
    }
    for (const int sign : {-1, 1}) {
        Bounds tighter;
        for (const Bound& own : sign > 0 ? range.highs : range.lows)
            for (const Bound& low : lowsOf(other))
                for (const Bound& high : highsOf(other)) {
                    const Polynomial lead = (low.value - own.value) * sign;
                    Assumptions needs = both(own.needs, both(low.needs, high.needs));
                    if (low.value == high.value && typicalValueOf(lead) == 0 &&
                        assumeNotNegative(lead, needs))
                        add(tighter, {low.value - sign, std::move(needs)});
                }
        Bounds& bounds = sign > 0 ? range.highs : range.lows;
        bounds = joined(tighter, bounds);
    }
    return range;
}

} // namespace brook::analysis
