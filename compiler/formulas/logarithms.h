// Logarithms, powers and roots. Each writes x as 2^e (1 + f), with 1 + f from sqrt(1/2) to sqrt(2).
#pragma once

#include "formulas/exponentials.h"

#include <numbers>

namespace brook::formulas {

/// Of a positive, finite number.
template <typename T> struct Decomposed {
    T e;
    T f;
};

template <typename T> Decomposed<T> decomposeNormal(T x) {
    using F = Format<T>;
    using Signed = std::make_signed_t<typename F::Word>;
    const Bits<T> above = bitsOf(x) - bitsOf(T(std::numbers::sqrt2_v<Native<T>> / 2));
    const auto exponent = convert<int32_t>(convert<Signed>(above) >> F::fractionBits);
    return {convert<Native<T>>(exponent), fromBits<T>(bitsOf(x) - (above & ~F::fractionMask)) - 1};
}

template <typename T> Decomposed<T> decompose(T x) {
    using F = Format<T>;
    const auto isSubnormal = x < F::Limits::min();
    const auto [e, f] = decomposeNormal(select(isSubnormal, x * F::twoTo(F::digits), x));
    return {select(isSubnormal, e - F::digits, e), f};
}

/// log(1 + f) - f + addend.
template <typename T> T logTailPlus(T f, T addend) {
    if constexpr (isSingle<T>) {
        return fma(f * f, polynomial(f, ConstantsOf<T>::log), addend);
    } else {
        // A double would need too many terms in f. The logarithm is 2 atanh(s), and 2 s is f - s f.
        const T s = f / (f + 2);
        const T square = s * s;
        return fma(s, fma(square, polynomial(square, ConstantsOf<T>::log), -f), addend);
    }
}

/// The logarithm in the base whose logarithm of Euler's number is `factor`.
template <typename T> T scaledLog(T f, Pair<T> factor) {
    return fma(f, factor.high, fma(logTailPlus(f, T(-0.0F)), factor.high, f * factor.low));
}

template <typename T> T plusMultiple(T sum, T count, Pair<T> unit) {
    return fma(count, unit.high, fma(count, unit.low, sum));
}

template <typename T> T withSpecialLogarithms(T x, T result) {
    using F = Format<T>;
    // An infinity stays, and a negative number gives a NaN.
    const T special = fma(x, F::infinity, F::infinity);
    return select(x == 0, -F::infinity,
                  select(bitsOf(x) < bitsOf(T(F::infinity)), result, special));
}

template <typename T> T log(T x) {
    const auto [e, f] = decompose(x);
    const Pair<T> ln2 = pairOf<T>(ConstantsOf<T>::ln2);
    const T ofFraction = logTailPlus(f, f);
    // A float happens to hold ln 2 to a thirtieth of a place.
    return withSpecialLogarithms(x, isSingle<T> ? fma(e, ln2.high, ofFraction)
                                                : plusMultiple(ofFraction, e, ln2));
}

template <typename T> T log2(T x) {
    const auto [e, f] = decompose(x);
    return withSpecialLogarithms(x, e + scaledLog(f, pairOf<T>(ConstantsOf<T>::log2OfE)));
}

template <typename T> T log10(T x) {
    using C = ConstantsOf<T>;
    const auto [e, f] = decompose(x);
    return withSpecialLogarithms(
        x, plusMultiple(scaledLog(f, pairOf<T>(C::log10OfE)), e, pairOf<T>(C::log10Of2)));
}

/// log(x 2^doublings), where x is not subnormal.
template <typename T> T logOfPair(Pair<T> x, T doublings = 0) {
    using C = ConstantsOf<T>;
    const Decomposed<T> parts = decomposeNormal(x.high);
    const T e = parts.e + doublings;
    // Near 1, the low part is not small beside f, and so becomes part of it.
    const Pair<T> f = select(parts.e == 0, orderedSum(parts.f, x.low), Pair<T>{parts.f, x.low});
    const T tail = logTailPlus(f.high, fma(e, C::ln2[1], f.low / x.high));
    return withSpecialLogarithms(x.high, fma(e, C::ln2[0], f.high) + tail);
}

template <typename T> T log1p(T x) { return unlessTiny(x, logOfPair(exactSum(x, 1))); }

/// log(x + sqrt(x^2 + addend)), for an x that is not negative.
template <typename T> T areaFunction(T x, Native<T> addend) {
    const auto isLarge = x > Format<T>::twoTo(Format<T>::digits);
    const Pair<T> sum = squareRoot(normalized(exactProduct(x, x) + addend)) + x;
    return logOfPair(select(isLarge, Pair<T>{x}, normalized(sum)), select(isLarge, T(1), 0));
}

template <typename T> T asinh(T x) {
    // The next term is x^3 / 6.
    const auto isLinear = abs(x) < Format<T>::twoTo(-Format<T>::digits / 2 - 1);
    return select(isLinear, x, timesSignOf(areaFunction(abs(x), 1), x));
}

template <typename T> T acosh(T x) {
    return select(x > 1, areaFunction(x, -1), select(x == 1, T(0), Format<T>::nan));
}

template <typename T> T atanh(T x) {
    const T size = abs(x);
    // The quotient is (1 + x) / (1 - x), with its 1 kept apart so that a small x loses nothing.
    const Pair<T> quotient = normalized(Pair<T>{size + size} / orderedSum(1, -size) + 1);
    const T result = select(size == 1, Format<T>::infinity, 0.5F * logOfPair(quotient));
    return unlessTiny(x, timesSignOf(result, x));
}

/// Precise enough to be multiplied up to the largest logarithm of a result.
template <typename T> Pair<T> preciseLog(T x) {
    using C = ConstantsOf<T>;
    const auto [e, f] = decompose(x);
    // The logarithm of 1 + f is 2 atanh(s), for s = f / (2 + f).
    const T inverse = 1 / (f + 2);
    const T guess = f * inverse;
    const Pair<T> s{guess, fma(-guess, f, fma(guess, -2, f)) * inverse};
    const Pair<T> square = s * s;
    const T series = fma(square.high, polynomial(square.high, C::preciseLog), C::twoThirds[1]);
    const Pair<T> tail = square * s * orderedSum(C::twoThirds[0], series);
    const Pair<T> ofFraction = orderedSum(s.high + s.high, tail.high);
    const Pair<T> ofExponent = pairOf<T>(C::ln2) * e;
    const Pair<T> sum = orderedSum(ofExponent.high, ofFraction.high);
    const T rest = (fma(s.low, 2, tail.low) + ofFraction.low) + ofExponent.low;
    return orderedSum(sum.high, sum.low + rest);
}

/// Of a whole number.
template <typename T> Like<T, bool> isOdd(T whole) { return floor(whole * 0.5F) != whole * 0.5F; }

template <typename T> T pow(T x, T y) {
    using F = Format<T>;
    const T size = abs(x);
    const auto isFinite = size < F::infinity;
    Pair<T> logarithm = preciseLog(size);
    logarithm.high = select(size == 0, -F::infinity, select(isFinite, logarithm.high, size));
    const T power = select(y == 0 || size == 1, 1, preciseExp(logarithm * y));
    const auto isWhole = floor(y) == y;
    const T withSign = select(isWhole && isOdd(y), timesSignOf(power, x), power);
    return select(x < 0 && isFinite && !isWhole, F::nan, withSign);
}

template <typename T> T cbrt(T x) {
    using F = Format<T>;
    constexpr Native<T> third = Native<T>{1} / 3;
    const auto [e, f] = decompose(abs(x));
    const Doublings<T> thirds(fma(e, third, Doublings<T>::offset));
    // What is left is w, whose exponent is -1, 0 or 1.
    const T left = fma(thirds.n, -3, e);
    const T w = (f + 1) * select(left == 0, 1, select(left < 0, T(0.5F), 2));
    T inverse = polynomial(f, ConstantsOf<T>::inverseCbrt) *
                select(left == 0, 1, select(left < 0, T(1.26F), 0.7937F));
    // Newton's method needs no division for the inverse root, and its last step is for the root.
    for (int step = 0; step < (isSingle<T> ? 1 : 2); ++step)
        inverse = fma(inverse * third, fma(-w * inverse, inverse * inverse, 1), inverse);
    const T slope = inverse * inverse;
    const T guess = w * slope;
    const Pair<T> square = exactProduct(guess, guess);
    const T rest = fma(-square.low, guess, fma(-square.high, guess, w));
    const T root = fma(rest, slope * third, guess) * thirds.power(0);
    return select(x != 0 && abs(x) < F::infinity, timesSignOf(root, x), x);
}

template <typename T> T hypot(T x, T y) {
    using F = Format<T>;
    const auto isSwapped = abs(x) < abs(y);
    const T large = abs(select(isSwapped, y, x));
    const T small = abs(select(isSwapped, x, y));
    // The scale keeps the larger square among the normal numbers.
    constexpr Native<T> up = F::twoTo(F::bias * 3 / 4);
    const auto isHuge = large > F::twoTo(F::bias / 3);
    const auto isTiny = large < F::twoTo(-F::bias / 3);
    const T scale = select(isHuge, 1 / up, select(isTiny, T(up), 1));
    const T a = large * scale;
    const T b = small * scale;
    const T root = sqrt(fma(a, a, b * b)) * select(isHuge, up, select(isTiny, T(1 / up), 1));
    return select(large == F::infinity || small == F::infinity, F::infinity, root);
}

} // namespace brook::formulas
