// What the tests of the transcendental functions share. The host's long double functions stand for
// the exact values.
#pragma once

#include "check.h"

#include <brook/math.h>

// X(function, its bound in ULP)
// clang-format off
#define FUNCTIONS_OF_ONE(X)                                                                        \
    X(acos, 2) X(acosh, 2) X(asin, 2) X(asinh, 2) X(atan, 2) X(atanh, 2) X(cbrt, 1) X(cos, 2)      \
    X(cosh, 2) X(erf, 2) X(erfc, 3) X(exp, 1) X(exp2, 1) X(expm1, 2) X(lgamma, 2) X(log, 2)        \
    X(log10, 2) X(log1p, 2) X(log2, 2) X(sin, 2) X(sinh, 2) X(tan, 2) X(tanh, 2) X(tgamma, 2)
// clang-format on
#define FUNCTIONS_OF_TWO(X) X(atan2, 2) X(hypot, 2) X(pow, 2)

namespace check {

/// Infinite for a wrong NaN or a wrong sign. An infinity stands for all that is too large. The unit
/// is the last place of `exact`, or of `least` if that is larger.
template <class T> double ulpsBetween(T got, long double exact, long double least) {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(got) || std::isnan(exact))
        return std::isnan(got) && std::isnan(exact) ? 0 : INFINITY;
    if (least == 0 && std::signbit(got) != std::signbit(exact)) return INFINITY;
    if (exact == 0 || std::isinf(exact)) return got == exact ? 0 : INFINITY;
    const long double beyond = std::ldexp(1.0L, Limits::max_exponent);
    const auto capped = [&](long double value) { return std::clamp(value, -beyond, beyond); };
    const int exponent =
        std::max(std::ilogb(std::max(std::abs(capped(exact)), least)), Limits::min_exponent - 1);
    return std::ldexp(std::abs(capped(got) - capped(exact)), Limits::digits - 1 - exponent);
}

/// lgamma has zeros among the negative numbers, near which only its absolute error is small.
inline int leastScaleOf(const char* name, long double x) {
    return std::strcmp(name, "lgamma") == 0 && x < 0 ? 1 : 0;
}

} // namespace check
