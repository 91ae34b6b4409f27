// The language's rules in plain C++, written from docs/language.md. It uses nothing of Brook's
// but the transcendental functions, whose accuracy has tests of its own.
#pragma once

#include "group.h"

#include <brook/math.h>

#include <array>
#include <cstdint>
#include <limits>
#include <math.h>
#include <type_traits>

struct Arguments;

namespace plain {

using uchar = uint8_t;
using ushort = uint16_t;
using uint = uint32_t;
using ulong = uint64_t;
using half = _Float16;

template <typename T> constexpr bool isFloat = std::is_floating_point_v<T>;
template <typename T> using Limits = std::numeric_limits<T>;

template <typename To, typename From> To to(From x) {
    if constexpr (isFloat<From> && !isFloat<To> && !std::is_same_v<To, bool>) {
        if (x != x) return 0;
        if (static_cast<long double>(x) >= Limits<To>::max()) return Limits<To>::max();
        if (static_cast<long double>(x) <= Limits<To>::min()) return Limits<To>::min();
    }
    return static_cast<To>(x);
}

/// Integers wrap as this does.
template <typename T> using Wide = std::conditional_t<isFloat<T>, T, ulong>;

template <typename T> T plus(T a, T b) { return Wide<T>(a) + Wide<T>(b); }
template <typename T> T minus(T a, T b) { return Wide<T>(a) - Wide<T>(b); }
template <typename T> T times(T a, T b) { return Wide<T>(a) * Wide<T>(b); }
template <typename T> T negated(T a) { return -Wide<T>(a); }
template <typename T> T shiftedLeft(T a, T b) { return ulong(a) << ulong(b) % (8 * sizeof a); }
template <typename T> T shiftedRight(T a, T b) { return a >> ulong(b) % (8 * sizeof a); }

template <typename T> T over(T a, T b) {
    if constexpr (isFloat<T>) return a / b;
    if (std::is_signed_v<T> && b == T(-1)) return negated(a);
    return b == 0 ? a : a / b;
}

template <typename T> T modulo(T a, T b) {
    if constexpr (isFloat<T>) return ::fmod(a, b);
    return b == 0 ? 0 : minus(a, times(over(a, b), b));
}

template <typename T> bool isBelow(T a, T b) {
    return a < b || (a == b && signbit(a) && !signbit(b));
}
template <typename T> T min(T a, T b) { return a != a || isBelow(b, a) ? b : a; }
template <typename T> T max(T a, T b) { return a != a || isBelow(a, b) ? b : a; }
template <typename T> T clamp(T x, T low, T high) { return min(max(x, low), high); }
template <typename T> T abs(T x) { return signbit(x) ? negated(x) : x; }
template <typename T> T sign(T x) { return (x > 0) - (x < 0); }

using ::ceil;
using ::fabs;
using ::fdim;
using ::floor;
using ::fma;
using ::fmod;
using ::logb;
using ::nearbyint;
using ::nextafter;
using ::remainder;
using ::rint;
using ::round;
using ::sqrt;
using ::trunc;
#define USE(name) using brook::math::name;
BROOK_DETAIL_FORMULAS_OF_ONE(USE)
BROOK_DETAIL_FORMULAS_OF_TWO(USE)
#undef USE

inline int popcount(int x) { return __builtin_popcount(x); }
inline int clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int ctz(int x) { return x == 0 ? 32 : __builtin_ctz(x); }
template <typename T> T rotate(T x, T count) {
    const ulong bits = std::make_unsigned_t<T>(x), width = 8 * sizeof x;
    return bits << ulong(count) % width | bits >> -ulong(count) % width;
}
template <typename T> T mul_hi(T a, T b) { return __uint128_t(a) * __uint128_t(b) >> 8 * sizeof a; }
inline long wrapped(long i, long n) { return n < 1 ? 0 : (i % n + n) % n; }
inline int wrap(int i, int n) { return wrapped(i, n); }
inline int mirror(int i, int n) { return min(wrapped(i, 2L * n), wrapped(-1L - i, 2L * n)); }

template <typename T> T frac(T x) { return x - floor(x); }
template <typename T> T rsqrt(T x) { return 1 / sqrt(x); }
template <typename T> T saturate(T x) { return clamp<T>(x, 0, 1); }
template <typename T> T step(T edge, T x) { return x >= edge; }
template <typename T> T lerp(T a, T b, T t) { return a + t * (b - a); }
template <typename T> T smoothstep(T a, T b, T x) {
    const T t = saturate((x - a) / (b - a));
    return t * t * (3 - 2 * t);
}

struct bfloat16 {
    bfloat16(float x = 0) {
        const double step =
            __builtin_ldexp(1, __builtin_isnormal(x) ? __builtin_ilogb(x) - 7 : -133);
        bits = __builtin_bit_cast(uint, static_cast<float>(__builtin_rint(x / step) * step)) >> 16;
    }
    operator float() const { return __builtin_bit_cast(float, uint{bits} << 16); }
    ushort bits;
};

template <typename Bits> struct Fixed {
    operator float() const { return static_cast<float>(bits) / Limits<Bits>::max(); }
    Fixed& operator=(float x) {
        bits = static_cast<Bits>(round(saturate(x) * Limits<Bits>::max()));
        return *this;
    }
    Bits bits;
};
using fixed = Fixed<uchar>;
using shortfixed = Fixed<ushort>;

/// What a position that skips the update gives to a reduction.
template <typename T> T nothing(const char* operation) {
    switch (operation[0]) {
    case '*': return 1;
    case '&': return T(-1);
    case 'm':
        if constexpr (isFloat<T>) return operation[1] == 'i' ? INFINITY : -INFINITY;
        return operation[1] == 'i' ? Limits<T>::max() : Limits<T>::min();
    default: return 0;
    }
}

template <typename T> int subscript(T x) {
    if constexpr (isFloat<T>) return to<int>(floor(x + T(0.25)));
    return to<int>(static_cast<long double>(x));
}

inline int clamped(int index, int length) {
    return index < 0 ? 0 : index < length ? index : length - 1;
}

/// Counts from x.
using Place = std::array<int, 4>;

/// A kernel's parameters, as one position sees them. The harness keeps the data.
class Position {
public:
    virtual ~Position() = default;

    template <typename T> T& own(int parameter, int field) {
        return *static_cast<T*>(address(parameter, field, indexIn(parameter), true));
    }
    template <typename T> T& gathered(int parameter, int field, const Place& place) {
        return *static_cast<T*>(address(parameter, field, place, true));
    }
    template <typename T> T& scattered(int parameter, int field, const Place& place) {
        return *static_cast<T*>(address(parameter, field, place, false));
    }
    template <typename T> T right(int lane) const {
        return static_cast<const T*>(rightValue)[lane];
    }
    template <typename T> void push(std::initializer_list<T> lanes, int most) {
        const auto* bytes = reinterpret_cast<const std::byte*>(lanes.begin());
        if (pushCount++ < most)
            pushed.insert(pushed.end(), bytes, bytes + sizeof(T) * lanes.size());
    }
    virtual Place indexIn(int parameter) const = 0;

    Place position{};
    const void* rightValue = nullptr;
    Group group;
    int pushCount = 0; ///< Of this position.
    std::vector<std::byte> pushed;

protected:
    /// A place outside the array is clamped, or else is given memory that counts for nothing.
    virtual void* address(int parameter, int field, Place place, bool clamps) = 0;
};

struct Case {
    uint64_t seed;
    int rank;
    const char*
        parameters; ///< For each: its role, its subscripts, its members' types, and a semicolon.
    void (*launch)(Arguments&);
    void (*evaluate)(Position&);
    void (*join)(Position&);
    std::array<int, 2> groupSize; ///< Zero if it has no groups.
};

/// An empty one ends them.
extern const Case cases[];

} // namespace plain
