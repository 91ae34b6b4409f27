// The error functions and the gamma functions.
#pragma once

#include "formulas/logarithms.h"

namespace brook::formulas {

template <typename T> T erf(T x) {
    using C = ConstantsOf<T>;
    const T size = atMost(abs(x), C::erfEnd);
    const T near = fma(size, polynomial(size * size, C::erf), size);
    const T far = 1 - exp(polynomial(size - 1, C::logErfc));
    return timesSignOf(select(size < 1, near, far), x);
}

// As Shepherd and Laframboise (1981) found, (1 + 2 x) e^(x^2) erfc(x) is nearly constant.
template <typename T> T erfc(T x) {
    using C = ConstantsOf<T>;
    const T size = atMost(abs(x), C::erfcEnd);
    const Pair<T> scaled = orderedSum(1, polynomial(size / (size + 3) - 0.5F, C::erfc));
    const Pair<T> ratio = scaled / exactSum(size + size, 1);
    const T gaussian = preciseExp(-exactProduct(size, size));
    const T result = fma(gaussian, ratio.high, gaussian * ratio.low);
    return select(x < 0, 2 - result, result);
}

template <typename T> Pair<T> preciseLog(Pair<T> x) {
    const Pair<T> logarithm = preciseLog(x.high);
    return {logarithm.high, logarithm.low + x.low / x.high};
}

/// lgamma(x), for an x from `stirlingStart` on.
template <typename T> Pair<T> stirling(Pair<T> x) {
    using C = ConstantsOf<T>;
    const T inverse = 1 / x.high;
    const T series = inverse * polynomial(inverse * inverse, C::stirling);
    // In this form, it overflows only where the result does.
    return (x + -0.5F) * (preciseLog(x) + -1) + (pairOf<T>(C::logOfRootOfTwoPi) + -0.5F) + series;
}

/// |sin(pi x)| / pi, for an x that is not negative.
template <typename T> Pair<T> sineOfHalfTurns(T x) {
    const T fraction = x - floor(x);
    const T r = select(fraction < 0.5F, fraction, 1 - fraction);
    return orderedSum(1, r * r * polynomial(r * r, ConstantsOf<T>::sincpi)) * r;
}

/// log |gamma(x)|, away from the poles. Where it overflows, it may be a NaN.
template <typename T> Pair<T> preciseLogGamma(T x) {
    constexpr int shift = ConstantsOf<T>::stirlingStart;
    const T size = abs(x);
    // A small argument is shifted, by gamma(x + 1) = x gamma(x).
    const auto isShifted = size < shift;
    Pair<T> product = exactSum(size, 1) * size;
    for (int step = 2; step < shift; ++step) product = product * exactSum(size, step);
    Pair<T> divisor = select(isShifted, product, Pair<T>{1});
    // A negative one is reflected, by gamma(x) gamma(-x) = -pi / (x sin(pi x)).
    divisor = select(x < 0, divisor / (sineOfHalfTurns(size) * size), divisor);
    // Next to zero, gamma(x) is 1 / x.
    const auto isTiny = size < Format<T>::twoTo(-Format<T>::digits - 3);
    const Pair<T> ofDivisor = preciseLog(select(isTiny, Pair<T>{size}, normalized(divisor)));
    const Pair<T> sum = stirling(exactSum(size, select(isShifted, T(shift), 0))) + -ofDivisor;
    return normalized(select(isTiny, -ofDivisor, select(x < 0, -sum, sum)));
}

template <typename T> T tgamma(T x) {
    using F = Format<T>;
    // The result has overflowed long before this limit.
    const T size = preciseExp(preciseLogGamma(atMost(x, F::bias)));
    const T ofNegative = select(floor(x) == x, F::nan, select(isOdd(floor(x)), -size, size));
    return select(x > 0, size,
                  select(x < 0, ofNegative, select(x == 0, timesSignOf(T(F::infinity), x), x)));
}

template <typename T> T lgamma(T x) {
    using C = ConstantsOf<T>;
    constexpr Native<T> infinity = Format<T>::infinity;
    const T general = preciseLogGamma(x).high;
    const auto isPole = x <= 0 && floor(x) == x;
    T result = select(abs(general) < infinity && !isPole, general, infinity);
    // Near its zeros, a difference of logarithms would not be precise enough. Adding 0 makes
    // lgamma(1) a positive zero.
    result = select(abs(x - 1) < 0.25F, fma(x - 1, polynomial(x - 1, C::lgammaNearOne), 0), result);
    result = select(abs(x - 2) < 0.25F, (x - 2) * polynomial(x - 2, C::lgammaNearTwo), result);
    return select(abs(x) < infinity, result, abs(x));
}

} // namespace brook::formulas
