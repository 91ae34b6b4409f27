// Completes brook::math as kernels have it: on vectors, and on operands of several types. It
// follows the scalar functions of math.h.
#ifndef BROOK_CORE_VECTOR_MATH_H
#define BROOK_CORE_VECTOR_MATH_H

#include "../math.h"
#include "vector_types.h"

namespace brook {
namespace detail {

template <bool, typename A, typename B> struct Either {
    typedef A Type;
};
template <typename A, typename B> struct Either<false, A, B> {
    typedef B Type;
};

// What a built-in converts its operands to. As in C++, an integer beside a float makes a double.
template <typename A, typename B, typename C> struct AsFloats {
    typedef typename Either<IsSame<typename Parts<A>::Scalar, float>::value &&
                                IsSame<typename Parts<B>::Scalar, float>::value &&
                                IsSame<typename Parts<C>::Scalar, float>::value,
                            float, double>::Type Scalar;
};
template <typename A, typename B, typename C> struct AsNumbers : Common<A, B, C> {};
template <typename A, typename B, typename C> struct AsSingles {
    typedef float Scalar;
};
template <typename A, typename B, typename C> struct AsInts {
    typedef int Scalar;
};
template <typename A, typename B, typename C> struct AsFirst {
    typedef typename Parts<A>::Scalar Scalar;
};
template <typename A, typename B, typename C> struct AsUnpromoted {
    typedef typename Either<IsSame<typename Parts<A>::Scalar, typename Parts<B>::Scalar>::value,
                            typename Parts<A>::Scalar, typename Common<A, B>::Scalar>::Type Scalar;
};

/// The result of a built-in. Its components are `Given`s, or of the operands' type if that is void.
template <typename Given, template <typename, typename, typename> class As, typename A,
          typename B = A, typename C = A>
struct Applied
    : VectorOf<
          typename Either<IsSame<Given, void>::value, typename As<A, B, C>::Scalar, Given>::Type,
          Common<A, B, C>::count> {
    typedef typename As<A, B, C>::Scalar Scalar;
};

/// The same for one that gives a scalar.
template <template <typename, typename, typename> class As, typename A, typename B = A>
struct Folded : If<(Common<A, B>::count > 0), typename As<A, B, A>::Scalar> {};

template <typename T> struct IfEnum : If<__is_enum(T), T> {};

template <typename To, typename From>
typename If<sizeof(To) == sizeof(From), To>::Type withBitsOf(From value) {
    To result;
    __builtin_memcpy(&result, &value, sizeof result);
    return result;
}

} // namespace detail

// `scalar` computes a component from x, y and z.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define BROOK_DETAIL_OPERAND(name, from)                                                           \
    const T name = detail::converted<T>(detail::partOf(from, i));
#define BROOK_DETAIL_EACH_COMPONENT(operands, scalar)                                              \
    typedef typename Call::Scalar T;                                                               \
    typename Call::Type result;                                                                    \
    for (int i = 0; i < detail::Parts<typename Call::Type>::count; ++i) {                          \
        operands detail::partIn(result, i) = scalar;                                               \
    }                                                                                              \
    return result;
#define BROOK_DETAIL_OF_1(name, Given, As, scalar)                                                 \
    template <typename A> typename detail::Applied<Given, detail::As, A>::Type(name)(const A& a) { \
        typedef detail::Applied<Given, detail::As, A> Call;                                        \
        BROOK_DETAIL_EACH_COMPONENT(BROOK_DETAIL_OPERAND(x, a), scalar)                            \
    }
#define BROOK_DETAIL_OF_2(name, Given, As, scalar)                                                 \
    template <typename A, typename B>                                                              \
    typename detail::Applied<Given, detail::As, A, B>::Type(name)(const A& a, const B& b) {        \
        typedef detail::Applied<Given, detail::As, A, B> Call;                                     \
        BROOK_DETAIL_EACH_COMPONENT(BROOK_DETAIL_OPERAND(x, a) BROOK_DETAIL_OPERAND(y, b), scalar) \
    }
#define BROOK_DETAIL_OF_3(name, Given, As, scalar)                                                 \
    template <typename A, typename B, typename C>                                                  \
    typename detail::Applied<Given, detail::As, A, B, C>::Type(name)(const A& a, const B& b,       \
                                                                     const C& c) {                 \
        typedef detail::Applied<Given, detail::As, A, B, C> Call;                                  \
        BROOK_DETAIL_EACH_COMPONENT(BROOK_DETAIL_OPERAND(x, a) BROOK_DETAIL_OPERAND(y, b)          \
                                        BROOK_DETAIL_OPERAND(z, c),                                \
                                    scalar)                                                        \
    }

// A function of C has a second name, for floats.
#define BROOK_DETAIL_OF_C(count, name, Given, scalar)                                              \
    BROOK_DETAIL_OF_##count(name, Given, AsFloats, scalar)                                         \
        BROOK_DETAIL_OF_##count(name##f, Given, AsSingles, scalar)
#define BROOK_DETAIL_EXACT(count, name, Given, operands)                                           \
    BROOK_DETAIL_OF_C(                                                                             \
        count, name, Given,                                                                        \
        (sizeof x == sizeof(float) ? __builtin_##name##f operands : __builtin_##name operands))
#define BROOK_DETAIL_EXACT_1(name) BROOK_DETAIL_EXACT(1, name, void, (x))
#define BROOK_DETAIL_EXACT_2(name) BROOK_DETAIL_EXACT(2, name, void, (x, y))
#define BROOK_DETAIL_OWN_1(name) BROOK_DETAIL_OF_C(1, name, void, math::name(x))
#define BROOK_DETAIL_OWN_2(name) BROOK_DETAIL_OF_C(2, name, void, math::name(x, y))
#define BROOK_DETAIL_TEST_1(name) BROOK_DETAIL_OF_1(name, bool, AsFloats, __builtin_##name(x) != 0)
#define BROOK_DETAIL_TEST_2(name)                                                                  \
    BROOK_DETAIL_OF_2(name, bool, AsFloats, __builtin_##name(x, y) != 0)
#define BROOK_DETAIL_PLAIN_1(name, As) BROOK_DETAIL_OF_1(name, void, As, math::name(x))
#define BROOK_DETAIL_BITS_AS(T) BROOK_DETAIL_OF_1(as_##T, T, AsFirst, detail::withBitsOf<T>(x))
// NOLINTEND(bugprone-macro-parentheses)

namespace math {

// clang-format off
BROOK_DETAIL_FORMULAS_OF_ONE(BROOK_DETAIL_OWN_1)
BROOK_DETAIL_FORMULAS_OF_TWO(BROOK_DETAIL_OWN_2)
BROOK_DETAIL_OWN_2(fmin) BROOK_DETAIL_OWN_2(fmax)

BROOK_DETAIL_EXACT_1(ceil) BROOK_DETAIL_EXACT_1(fabs) BROOK_DETAIL_EXACT_1(floor)
BROOK_DETAIL_EXACT_1(logb) BROOK_DETAIL_EXACT_1(nearbyint) BROOK_DETAIL_EXACT_1(rint)
BROOK_DETAIL_EXACT_1(round) BROOK_DETAIL_EXACT_1(sqrt) BROOK_DETAIL_EXACT_1(trunc)
BROOK_DETAIL_EXACT_2(copysign) BROOK_DETAIL_EXACT_2(fdim) BROOK_DETAIL_EXACT_2(fmod)
BROOK_DETAIL_EXACT_2(nextafter) BROOK_DETAIL_EXACT_2(remainder)
BROOK_DETAIL_EXACT(3, fma, void, (x, y, z))
BROOK_DETAIL_EXACT(1, ilogb, int, (x))
BROOK_DETAIL_EXACT(2, ldexp, void, (x, detail::converted<int>(y)))
BROOK_DETAIL_OF_C(2, scalbn, void, math::ldexp(x, y))
BROOK_DETAIL_OF_C(2, scalbln, void, math::ldexp(x, y))
BROOK_DETAIL_OF_C(1, lrint, long, detail::converted<long>(math::rint(x)))
BROOK_DETAIL_OF_C(1, llrint, long, math::lrint(x))
BROOK_DETAIL_OF_C(1, lround, long, detail::converted<long>(math::round(x)))
BROOK_DETAIL_OF_C(1, llround, long, math::lround(x))

BROOK_DETAIL_TEST_1(isfinite) BROOK_DETAIL_TEST_1(isinf) BROOK_DETAIL_TEST_1(isnan)
BROOK_DETAIL_TEST_1(isnormal) BROOK_DETAIL_TEST_1(signbit)
BROOK_DETAIL_TEST_2(isgreater) BROOK_DETAIL_TEST_2(isgreaterequal) BROOK_DETAIL_TEST_2(isless)
BROOK_DETAIL_TEST_2(islessequal) BROOK_DETAIL_TEST_2(islessgreater) BROOK_DETAIL_TEST_2(isunordered)
BROOK_DETAIL_OF_1(fpclassify, int, AsFloats, __builtin_fpclassify(0, 1, 4, 3, 2, x))

BROOK_DETAIL_PLAIN_1(abs, AsNumbers) BROOK_DETAIL_PLAIN_1(sign, AsNumbers)
BROOK_DETAIL_PLAIN_1(degrees, AsFloats) BROOK_DETAIL_PLAIN_1(radians, AsFloats)
BROOK_DETAIL_PLAIN_1(frac, AsFloats) BROOK_DETAIL_PLAIN_1(frc, AsFloats)
BROOK_DETAIL_PLAIN_1(rsqrt, AsFloats) BROOK_DETAIL_PLAIN_1(saturate, AsFloats)
BROOK_DETAIL_OF_2(min, void, AsNumbers, (math::min)(x, y))
BROOK_DETAIL_OF_2(max, void, AsNumbers, (math::max)(x, y))
BROOK_DETAIL_OF_2(step, void, AsFloats, math::step(x, y))
BROOK_DETAIL_OF_3(clamp, void, AsNumbers, math::clamp(x, y, z))
BROOK_DETAIL_OF_3(lerp, void, AsFloats, math::lerp(x, y, z))
BROOK_DETAIL_OF_3(smoothstep, void, AsFloats, math::smoothstep(x, y, z))

// As in C++, these give an enum where all their operands are of that enum.
template <typename E> typename detail::IfEnum<E>::Type(min)(const E& a, const E& b) {
    return static_cast<__underlying_type(E)>(b) < static_cast<__underlying_type(E)>(a) ? b : a;
}
template <typename E> typename detail::IfEnum<E>::Type(max)(const E& a, const E& b) {
    return static_cast<__underlying_type(E)>(a) < static_cast<__underlying_type(E)>(b) ? b : a;
}
template <typename E>
typename detail::IfEnum<E>::Type clamp(const E& value, const E& low, const E& high) {
    return (math::min)((math::max)(value, low), high);
}

BROOK_DETAIL_OF_1(popcount, int, AsFirst, math::popcount(x))
BROOK_DETAIL_OF_1(clz, int, AsFirst, math::clz(x))
BROOK_DETAIL_OF_1(ctz, int, AsFirst, math::ctz(x))
BROOK_DETAIL_OF_2(rotate, void, AsFirst, math::rotate(x, static_cast<int>(y)))
BROOK_DETAIL_OF_2(mul_hi, void, AsUnpromoted, math::mul_hi(x, y))
BROOK_DETAIL_OF_2(wrap, void, AsInts, math::wrap(x, y))
BROOK_DETAIL_OF_2(mirror, void, AsInts, math::mirror(x, y))
BROOK_DETAIL_BITS_AS(char) BROOK_DETAIL_BITS_AS(uchar) BROOK_DETAIL_BITS_AS(short)
BROOK_DETAIL_BITS_AS(ushort) BROOK_DETAIL_BITS_AS(int) BROOK_DETAIL_BITS_AS(uint)
BROOK_DETAIL_BITS_AS(long) BROOK_DETAIL_BITS_AS(ulong) BROOK_DETAIL_BITS_AS(float)
BROOK_DETAIL_BITS_AS(double)
    // clang-format on

    // As in a kernel, these take variables in place of C's pointers.
    template <typename T, typename Exponent>
    T frexp(T x, Exponent& exponent) {
    int whole = 0;
    const T mantissa = static_cast<T>(__builtin_frexp(x, &whole));
    exponent = static_cast<Exponent>(whole);
    return mantissa;
}
template <typename T, typename Whole> T modf(T x, Whole& whole) {
    double exact = 0;
    const T fraction = static_cast<T>(__builtin_modf(x, &exact));
    whole = detail::converted<Whole>(exact);
    return fraction;
}
template <typename T> T remquo(T x, T y, int& quotient) {
    return static_cast<T>(__builtin_remquo(x, y, &quotient));
}
template <typename Exponent> float frexpf(float x, Exponent& exponent) {
    return frexp(x, exponent);
}
template <typename Whole> float modff(float x, Whole& whole) { return modf(x, whole); }
inline float remquof(float x, float y, int& quotient) { return remquo(x, y, quotient); }
inline void sincosf(float x, float& sine, float& cosine) { sincos(x, sine, cosine); }

inline uint4 philox(uint4 counter, uint2 key) {
    for (int round = 0; round < 10; ++round, key.x += 0x9E3779B9, key.y += 0xBB67AE85) {
        const uint4 old = counter;
        counter.x = mul_hi(old.z, 0xCD9E8D57) ^ old.y ^ key.x;
        counter.y = old.z * 0xCD9E8D57;
        counter.z = mul_hi(old.x, 0xD2511F53) ^ old.w ^ key.y;
        counter.w = old.x * 0xD2511F53;
    }
    return counter;
}

template <typename A, typename B>
typename detail::Folded<detail::AsNumbers, A, B>::Type dot(const A& a, const B& b) {
    typedef typename detail::Common<A, B>::Scalar T;
    typedef detail::Operators<T> Ops;
    T sum = 0;
    for (int i = 0; i < detail::Common<A, B>::count; ++i) {
        const T product = Ops::multiply(detail::converted<T>(detail::partOf(a, i)),
                                        detail::converted<T>(detail::partOf(b, i)));
        sum = i == 0 ? product : Ops::add(sum, product);
    }
    return sum;
}

template <typename A> typename detail::Folded<detail::AsFloats, A>::Type length(const A& a) {
    typename detail::Applied<void, detail::AsFloats, A>::Type floats;
    detail::assign(floats, a);
    return math::sqrt(math::dot(floats, floats));
}
template <typename A> typename detail::Folded<detail::AsFloats, A>::Type len(const A& a) {
    return math::length(a);
}

template <typename A, typename B>
typename detail::Folded<detail::AsFloats, A, B>::Type distance(const A& a, const B& b) {
    typedef detail::Applied<void, detail::AsFloats, A, B> Call;
    return math::length(
        detail::zip<typename Call::Type>(a, b, detail::Operators<typename Call::Scalar>::subtract));
}

template <typename A>
typename detail::Applied<void, detail::AsFloats, A>::Type normalize(const A& a) {
    typedef detail::Applied<void, detail::AsFloats, A> Call;
    return detail::zip<typename Call::Type>(a, math::length(a),
                                            detail::Operators<typename Call::Scalar>::divide);
}

template <typename A, typename B>
typename detail::If<detail::Common<A, B>::count == 3,
                    typename detail::Applied<void, detail::AsNumbers, A, B>::Type>::Type
cross(const A& a, const B& b) {
    typedef detail::Operators<typename detail::Common<A, B>::Scalar> Ops;
    typename detail::Applied<void, detail::AsNumbers, A, B>::Type result;
    for (int i = 0; i < 3; ++i)
        detail::partIn(result, i) = Ops::subtract(
            Ops::multiply(detail::partOf(a, (i + 1) % 3), detail::partOf(b, (i + 2) % 3)),
            Ops::multiply(detail::partOf(a, (i + 2) % 3), detail::partOf(b, (i + 1) % 3)));
    return result;
}

template <typename A>
typename detail::If<(detail::Parts<A>::count > 0), bool>::Type any(const A& a) {
    for (int i = 0; i < detail::Parts<A>::count; ++i)
        if (detail::partOf(a, i)) return true;
    return false;
}
template <typename A>
typename detail::If<(detail::Parts<A>::count > 0), bool>::Type all(const A& a) {
    for (int i = 0; i < detail::Parts<A>::count; ++i)
        if (!detail::partOf(a, i)) return false;
    return true;
}

} // namespace math
} // namespace brook

#endif
