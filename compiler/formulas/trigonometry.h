// The circular functions and their inverses.
#pragma once

#include "formulas/quadrants.h"

namespace brook::formulas {

/// sin(quadrant pi / 2 + r).
template <typename T> T sineInQuadrant(Bits<T> quadrant, T r) {
    const T square = r * r;
    const T sine = fma(r * square, polynomial(square, ConstantsOf<T>::sin), r);
    const T cosine = fma(square, polynomial(square, ConstantsOf<T>::cos), 1);
    constexpr int toSignBit = 8 * sizeof(Native<T>) - 2;
    return flipSign(select((quadrant & 1) == 0, sine, cosine),
                    quadrant << toSignBit & Format<T>::signBit);
}

template <typename T> T sin(T x) {
    const auto [quadrant, r] = reduceAngle<false>(abs(x));
    return timesSignOf(sineInQuadrant(quadrant, r.high), x);
}

template <typename T> T cos(T x) {
    const auto [quadrant, r] = reduceAngle<false>(abs(x));
    return sineInQuadrant(quadrant + 1, r.high);
}

template <typename T> T tan(T x) {
    using C = ConstantsOf<T>;
    const auto [quadrant, r] = reduceAngle<true>(abs(x));
    const auto [square, squareLow] = exactProduct(r.high, r.high);
    const T cosineTail =
        fma(square, polynomial(square, C::cos), fma(squareLow, -0.5F, -r.high * r.low));
    const Pair<T> cosine = orderedSum(1, cosineTail);
    const Pair<T> sine =
        orderedSum(r.high, fma(r.high * square, polynomial(square, C::sin), r.low * cosine.high));
    const auto isEven = (quadrant & 1) == 0;
    return timesSignOf((select(isEven, sine, -cosine) / select(isEven, cosine, sine)).rounded(), x);
}

/// quarters pi / 2 + factor angle, where both products are exact.
template <typename T> T turned(T quarters, T factor, Pair<T> angle) {
    constexpr auto halfPi = ConstantsOf<T>::halfPi;
    const Pair<T> head = orderedSum(quarters * halfPi[0], factor * angle.high);
    return head.high + fma(factor, angle.low, fma(quarters, halfPi[1], head.low));
}

/// asin(x) for x up to a half. Above that, half of acos(x), which is asin(sqrt((1 - x) / 2)).
template <typename T> Pair<T> reducedArcSine(T x) {
    const auto isLarge = x > 0.5F;
    const T square = select(isLarge, fma(x, -0.5F, 0.5F), x * x);
    // The 1 keeps a GPU's square root on its quick path.
    const T sine = select(isLarge, sqrt(select(isLarge, square, 1)), x);
    return {sine, sine * square * polynomial(square, ConstantsOf<T>::asin)};
}

template <typename T> T asin(T x) {
    const Pair<T> angle = reducedArcSine(abs(x));
    return timesSignOf(select(abs(x) > 0.5F, turned(T(1), T(-2), angle), angle.rounded()), x);
}

template <typename T> T acos(T x) {
    const auto isLarge = abs(x) > 0.5F;
    return turned(select(isLarge, select(x < 0, T(2), 0), 1),
                  timesSignOf(select(isLarge, T(2), -1), x), reducedArcSine(abs(x)));
}

/// Of an x from 0 to 1.
template <typename T> Pair<T> reducedArcTangent(T x) {
    const T square = x * x;
    return {x, x * square * polynomial(square, ConstantsOf<T>::atan)};
}

template <typename T> T atan(T x) {
    const T size = abs(x);
    const auto isSteep = size > 1;
    const Pair<T> angle = reducedArcTangent(select(isSteep, 1 / atLeast(size, 1), size));
    return timesSignOf(select(isSteep, turned(T(1), T(-1), angle), angle.rounded()), x);
}

template <typename T> T atan2(T y, T x) {
    const auto isSteep = abs(y) > abs(x);
    const T quotient = abs(select(isSteep, x, y) / select(isSteep, y, x));
    // Two zeros, or two infinities, have no quotient.
    const T slope = select(abs(x) == abs(y), select(y == 0, T(0), 1), quotient);
    const T quarters = select(isSteep, 1, select(signBitOf(x) == 0, T(0), 2));
    const T factor = timesSignOf(select(isSteep, T(-1), 1), x);
    return timesSignOf(turned(quarters, factor, reducedArcTangent(slope)), y);
}

} // namespace brook::formulas
