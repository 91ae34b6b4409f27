// The rest of <brook/math.h>. Kernels get these from ir/builtins.cpp.
#include <brook/math.h>

#include <bit>
#include <cmath>
#include <numbers>
#include <type_traits>

namespace brook::math {
namespace {

__extension__ using SignedProduct = __int128;
__extension__ using UnsignedProduct = unsigned __int128;

template <typename T> auto unsignedOf(T x) { return static_cast<std::make_unsigned_t<T>>(x); }

template <typename T> T absoluteOf(T x) {
    if constexpr (std::is_floating_point_v<T>)
        return std::fabs(x);
    else
        return x > 0 || std::is_unsigned_v<T> ? x : static_cast<T>(0 - unsignedOf(x));
}

template <typename T> T signOf(T x) { return static_cast<T>((T{0} < x) - (x < T{0})); }

/// Puts -0 below +0.
template <typename T> bool isBelow(T x, T y) {
    return x < y || (x == y && std::signbit(x) && !std::signbit(y));
}

template <typename T> T highHalfOf(T x, T y) {
    using Product = std::conditional_t<std::is_signed_v<T>, SignedProduct, UnsignedProduct>;
    return static_cast<T>(Product{x} * y >> 8 * sizeof(T));
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BROOK_OF_NUMBERS(T)                                                                        \
    T abs(T x) { return absoluteOf(x); }                                                           \
    T sign(T x) { return signOf(x); }                                                              \
    T min(T x, T y) { return std::isnan(x) || isBelow(y, x) ? y : x; }                             \
    T max(T x, T y) { return std::isnan(x) || isBelow(x, y) ? y : x; }                             \
    T clamp(T x, T low, T high) { return min(max(x, low), high); }

#define BROOK_OF_FLOATS(T)                                                                         \
    void sincos(T x, T& sine, T& cosine) {                                                         \
        sine = sin(x);                                                                             \
        cosine = cos(x);                                                                           \
    }                                                                                              \
    T fmin(T x, T y) { return min(x, y); }                                                         \
    T fmax(T x, T y) { return max(x, y); }                                                         \
    T frac(T x) { return x - std::floor(x); }                                                      \
    T frc(T x) { return frac(x); }                                                                 \
    T rsqrt(T x) { return 1 / std::sqrt(x); }                                                      \
    T saturate(T x) { return clamp(x, T{0}, T{1}); }                                               \
    T degrees(T x) { return x * static_cast<T>(180 / std::numbers::pi); }                          \
    T radians(T x) { return x * static_cast<T>(std::numbers::pi / 180); }                          \
    T step(T edge, T x) { return edge <= x ? 1 : 0; }                                              \
    T lerp(T a, T b, T t) { return a + t * (b - a); }                                              \
    T smoothstep(T a, T b, T x) {                                                                  \
        const T t = saturate((x - a) / (b - a));                                                   \
        return t * t * (3 - 2 * t);                                                                \
    }

#define BROOK_OF_BITS(T)                                                                           \
    int popcount(T x) { return std::popcount(unsignedOf(x)); }                                     \
    int clz(T x) { return std::countl_zero(unsignedOf(x)); }                                       \
    int ctz(T x) { return std::countr_zero(unsignedOf(x)); }                                       \
    T rotate(T x, int count) { return static_cast<T>(std::rotl(unsignedOf(x), count)); }           \
    T mul_hi(T x, T y) { return highHalfOf(x, y); }
// NOLINTEND(bugprone-macro-parentheses)

BROOK_OF_NUMBERS(float)
BROOK_OF_NUMBERS(double)
BROOK_DETAIL_FOR_WIDE_INTEGERS(BROOK_OF_NUMBERS)
BROOK_OF_FLOATS(float)
BROOK_OF_FLOATS(double)
BROOK_DETAIL_FOR_INTEGERS(BROOK_OF_BITS)
#undef BROOK_OF_BITS
#undef BROOK_OF_FLOATS
#undef BROOK_OF_NUMBERS

int wrap(int i, int n) {
    if (n <= 0) return 0;
    return i < 0 ? n - 1 - ~i % n : i % n;
}

int mirror(int i, int n) {
    if (n <= 0) return 0;
    const int distance = i < 0 ? ~i : i;
    return distance / n % 2 == 0 ? distance % n : n - 1 - distance % n;
}

} // namespace brook::math
