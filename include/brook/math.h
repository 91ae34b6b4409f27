// The kernels' built-in functions for host code, with exactly the kernels' bits.
#ifndef BROOK_MATH_H
#define BROOK_MATH_H

#include "core/api.h"

// clang-format off
#define BROOK_DETAIL_FORMULAS_OF_ONE(X)                                                            \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(cos) X(cosh) X(erf) X(erfc)       \
    X(exp) X(exp2) X(expm1) X(lgamma) X(log) X(log10) X(log1p) X(log2) X(sin) X(sinh) X(tan)       \
    X(tanh) X(tgamma)
#define BROOK_DETAIL_FORMULAS_OF_TWO(X) X(atan2) X(hypot) X(pow)
// clang-format on

namespace brook {
namespace math {

#define BROOK_DETAIL_OF_ONE(name)                                                                  \
    BROOK_API float name(float x);                                                                 \
    BROOK_API double name(double x);
#define BROOK_DETAIL_OF_TWO(name)                                                                  \
    BROOK_API float name(float x, float y);                                                        \
    BROOK_API double name(double x, double y);
BROOK_DETAIL_FORMULAS_OF_ONE(BROOK_DETAIL_OF_ONE)
BROOK_DETAIL_FORMULAS_OF_TWO(BROOK_DETAIL_OF_TWO)
#undef BROOK_DETAIL_OF_ONE
#undef BROOK_DETAIL_OF_TWO

#define BROOK_DETAIL_OF_NUMBERS(T)                                                                 \
    BROOK_API T abs(T x);                                                                          \
    BROOK_API T sign(T x);                                                                         \
    BROOK_API T(min)(T x, T y);                                                                    \
    BROOK_API T(max)(T x, T y);                                                                    \
    BROOK_API T clamp(T x, T low, T high);

#define BROOK_DETAIL_OF_FLOATS(T)                                                                  \
    BROOK_API void sincos(T x, T& sine, T& cosine);                                                \
    BROOK_API T fmin(T x, T y);                                                                    \
    BROOK_API T fmax(T x, T y);                                                                    \
    BROOK_API T frac(T x);                                                                         \
    BROOK_API T frc(T x);                                                                          \
    BROOK_API T rsqrt(T x);                                                                        \
    BROOK_API T saturate(T x);                                                                     \
    BROOK_API T degrees(T x);                                                                      \
    BROOK_API T radians(T x);                                                                      \
    BROOK_API T step(T edge, T x);                                                                 \
    BROOK_API T lerp(T a, T b, T t);                                                               \
    BROOK_API T smoothstep(T a, T b, T x);

#define BROOK_DETAIL_OF_BITS(T)                                                                    \
    BROOK_API int popcount(T x);                                                                   \
    BROOK_API int clz(T x);                                                                        \
    BROOK_API int ctz(T x);                                                                        \
    BROOK_API T rotate(T x, int count);                                                            \
    BROOK_API T mul_hi(T x, T y);

// clang-format off
#define BROOK_DETAIL_FOR_WIDE_INTEGERS(X)                                                          \
    X(int) X(unsigned) X(long) X(unsigned long) X(long long) X(unsigned long long)
#define BROOK_DETAIL_FOR_INTEGERS(X)                                                               \
    X(char) X(signed char) X(unsigned char) X(short) X(unsigned short)                             \
    BROOK_DETAIL_FOR_WIDE_INTEGERS(X)
// clang-format on

#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"
#endif
BROOK_DETAIL_OF_FLOATS(float)
BROOK_DETAIL_OF_FLOATS(double)
BROOK_DETAIL_OF_NUMBERS(float)
BROOK_DETAIL_OF_NUMBERS(double)
BROOK_DETAIL_FOR_WIDE_INTEGERS(BROOK_DETAIL_OF_NUMBERS)
BROOK_DETAIL_FOR_INTEGERS(BROOK_DETAIL_OF_BITS)
#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif
#undef BROOK_DETAIL_OF_NUMBERS
#undef BROOK_DETAIL_OF_FLOATS
#undef BROOK_DETAIL_OF_BITS

BROOK_API int wrap(int i, int n);
BROOK_API int mirror(int i, int n);

} // namespace math

} // namespace brook

#include "core/vector_math.h"

#endif
