// Exponentials and hyperbolic functions. Each writes x as n ln 2 + r, with |r| up to ln(2) / 2.
#pragma once

#include "formulas/pairs.h"

namespace brook::formulas {

/// A whole number n, both as a float and as bits from which to make powers of two.
template <typename T> struct Doublings {
    using F = Format<T>;
    /// The low bits of a sum with this hold n and two biases, one for each factor of `scale`.
    static constexpr Native<T> offset = F::rounder + 2 * F::bias;
    /// Past this many, any result is zero or infinite.
    static constexpr Native<T> most = F::bias + F::digits + 3;

    explicit Doublings(T sumWithOffset) : n(sumWithOffset - offset), bits(bitsOf(sumWithOffset)) {}

    /// 2^(n - shift), which must be a normal number.
    T power(int shift) const { return withExponent<T>(bits - (F::bias + shift)); }

    /// x 2^n. With two factors, the result can be subnormal or infinite.
    T scale(T x) const {
        const T first = withExponent<T>(bits >> 1);
        return x * first * fromBits<T>((bits << F::fractionBits) - bitsOf(first));
    }

    /// x - n ln 2. The first part is exact, and the second is small.
    Pair<T> restOf(T x) const {
        return {fma(n, -ConstantsOf<T>::ln2[0], x), n * -ConstantsOf<T>::ln2[1]};
    }

    T n;
    Bits<T> bits;
};

template <typename T> T doublingsPlusOffset(T x) {
    return fma(x, ConstantsOf<T>::log2OfE[0], Doublings<T>::offset);
}

template <typename T>
constexpr Native<T> mostLogarithm = Doublings<T>::most * ConstantsOf<T>::ln2[0];

template <typename T> T exp(T x) {
    using C = ConstantsOf<T>;
    x = within(x, mostLogarithm<T>);
    const Doublings<T> doublings(doublingsPlusOffset(x));
    const T r = fma(doublings.n, -C::ln2[1], fma(doublings.n, -C::ln2[0], x));
    return doublings.scale(fma(fma(polynomial(r, C::exp), r, 1), r, 1));
}

template <typename T> T exp2(T x) {
    x = within(x, Doublings<T>::most);
    const Doublings<T> doublings(x + Doublings<T>::offset);
    const T r = x - doublings.n;
    return doublings.scale(fma(polynomial(r, ConstantsOf<T>::exp2), r, 1));
}

/// Its error before the last rounding is below half a place, so a result that fits is exact.
template <typename T> T preciseExp(Pair<T> x) {
    const T high = within(x.high, mostLogarithm<T>);
    const Doublings<T> doublings(doublingsPlusOffset(high));
    Pair<T> rest = doublings.restOf(high);
    rest.low = rest.low + select(high == x.high, x.low, 0);
    const T r = rest.rounded();
    const Pair<T> head = orderedSum(1, rest.high);
    const T tail = fma(r * r, polynomial(r, ConstantsOf<T>::exp), head.low + rest.low);
    return doublings.scale(head.high + tail);
}

/// For a function that is x near zero, whose formula would lose a subnormal or the sign of zero.
template <typename T> T unlessTiny(T x, T result) {
    return select(abs(x) < Format<T>::twoTo(-Format<T>::digits - 1), x, result);
}

template <typename T> T expm1(T x) {
    using F = Format<T>;
    constexpr Native<T> ln2 = ConstantsOf<T>::ln2[0];
    const T clamped = atMost(atLeast(x, -(F::digits + 3) * ln2), (F::bias + 1.25F) * ln2);
    const Doublings<T> doublings(doublingsPlusOffset(clamped));
    const Pair<T> rest = doublings.restOf(clamped);
    const T r = rest.rounded();
    const T tail = fma(r * r, polynomial(r, ConstantsOf<T>::expm1), rest.low);
    // Half of the result is computed, since 2^n may overflow where the result does not.
    const T power = doublings.power(1);
    const Pair<T> head = exactSum(power, -0.5F);
    const T half = fma(power, rest.high, head.high) + fma(power, tail, head.low);
    return unlessTiny(x, half + half);
}

/// sinh or cosh of |x|, by the addition theorem on n ln 2 and r. It needs no division.
template <bool IsSine, typename T> T hyperbolic(T x) {
    using F = Format<T>;
    using C = ConstantsOf<T>;
    const T size = atMost(abs(x), (F::bias + 2.25F) * C::ln2[0]);
    const Doublings<T> doublings(doublingsPlusOffset(size));
    const Pair<T> rest = doublings.restOf(size);
    const T r = rest.rounded();
    const T square = r * r;
    const T sinhTail = fma(r * square, polynomial(square, C::sinh), rest.low);
    const T coshTail = square * polynomial(square, C::cosh);
    // Half of the result is computed, as in expm1.
    const T up = doublings.power(2);
    const T inverse = fromBits<T>(2 * bitsOf(T(0.25F)) - bitsOf(up));
    const T down = select(doublings.n < F::digits, IsSine ? -inverse : inverse, 0);
    const Pair<T> same = orderedSum(up, down);
    const T other = up - down;
    const T half =
        fma(other, rest.high, same.high) + fma(same.high, coshTail, fma(other, sinhTail, same.low));
    return half + half;
}

template <typename T> T sinh(T x) { return unlessTiny(x, timesSignOf(hyperbolic<true>(x), x)); }
template <typename T> T cosh(T x) { return hyperbolic<false>(x); }

template <typename T> T tanh(T x) {
    const T size = abs(x);
    const T square = x * x;
    const T near = fma(size * square, polynomial(square, ConstantsOf<T>::tanh), size);
    // The clamp keeps a GPU's division on its quick path.
    const T far = fma(1 / (exp(2 * atMost(size, Format<T>::digits / 2.0F)) + 1), -2, 1);
    return timesSignOf(select(size < 0.625F, near, far), x);
}

} // namespace brook::formulas
