// What the formulas compute with.
//
// Note [Formulas]. Each transcendental function is one template over a number type T. With a float
// or a double it computes, for the host and for constant folding. With an `ir::Term` it writes the
// instructions that devices run. It uses only operations that IEEE 754 defines exactly, so all
// agree bit for bit. A formula is straight code, which suits vector lanes: it computes every case
// and selects one, so nothing in it may be undefined for any operand.
#pragma once

#include "formulas/constants.h"

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace brook::formulas {

/// `ir::Term` specialises this, and has its own forms of the functions of native numbers below.
template <typename T> struct NumberTraits {
    using Native = T;
    template <typename Other> using With = Other;
};

template <typename T> using Native = NumberTraits<T>::Native;
/// The number of T's kind that holds an `Other`.
template <typename T, typename Other> using Like = NumberTraits<T>::template With<Other>;
template <typename T> constexpr bool isSingle = std::is_same_v<Native<T>, float>;
template <typename T> using Bits = Like<T, std::conditional_t<isSingle<T>, uint32_t, uint64_t>>;
template <typename T> using ConstantsOf = Constants<Native<T>>;

template <typename T>
concept NativeNumber = std::is_arithmetic_v<T>;

using std::abs;
using std::floor;
using std::sqrt;
template <NativeNumber A, NativeNumber B, NativeNumber C> auto fma(A a, B b, C c) {
    using Common = std::common_type_t<A, B, C>;
    return std::fma(static_cast<Common>(a), static_cast<Common>(b), static_cast<Common>(c));
}
template <typename To, NativeNumber T> To convert(T x) { return static_cast<To>(x); }
template <typename To, NativeNumber T> To bitcast(T x) { return std::bit_cast<To>(x); }
template <NativeNumber A, NativeNumber B> auto select(bool condition, A a, B b) {
    using Common = std::common_type_t<A, B>;
    return condition ? static_cast<Common>(a) : static_cast<Common>(b);
}
/// The one branch that a formula may have, for a case that is long and seldom needed.
template <std::same_as<bool> Truth> auto seldom(Truth isRare, const auto& rare, const auto& usual) {
    return isRare ? rare() : usual();
}

template <typename T> struct Format {
    using Float = Native<T>;
    using Word = Native<Bits<T>>;
    using Limits = std::numeric_limits<Float>;

    static constexpr int digits = Limits::digits;
    static constexpr int fractionBits = digits - 1;
    static constexpr int bias = Limits::max_exponent - 1;
    static constexpr Word signBit = std::bit_cast<Word>(Float{-0.0});
    static constexpr Word fractionMask = (Word{1} << fractionBits) - 1;
    static constexpr Float infinity = Limits::infinity();
    static constexpr Float nan = Limits::quiet_NaN();

    static constexpr Float twoTo(int exponent) {
        return std::bit_cast<Float>(static_cast<Word>(exponent + bias) << fractionBits);
    }
    /// Adding it rounds to a whole number, and leaves that number in the low bits of the sum.
    static constexpr Float rounder = 3 * twoTo(fractionBits - 1);
};

template <typename T> Bits<T> bitsOf(T x) { return bitcast<Native<Bits<T>>>(x); }
template <typename T> T fromBits(Bits<T> bits) { return bitcast<Native<T>>(bits); }
template <typename T> Bits<T> signBitOf(T x) { return bitsOf(x) & Format<T>::signBit; }
template <typename T> T flipSign(T x, Bits<T> signBit) { return fromBits<T>(bitsOf(x) ^ signBit); }
/// For an odd function, which has been computed from `abs(x)`.
template <typename T> T timesSignOf(T result, T x) { return flipSign(result, signBitOf(x)); }

// These three keep a NaN.
template <typename T> T atLeast(T x, Native<T> low) { return select(x < low, low, x); }
template <typename T> T atMost(T x, Native<T> high) { return select(x > high, high, x); }
template <typename T> T within(T x, Native<T> limit) { return atMost(atLeast(x, -limit), limit); }

/// The power of two whose biased exponent is in the low bits.
template <typename T> T withExponent(Bits<T> biased) {
    return fromBits<T>(biased << Format<T>::fractionBits);
}

template <typename T, size_t Count> T polynomial(T x, const std::array<Native<T>, Count>& terms) {
    T sum = terms.back();
#pragma GCC unroll 32
    for (size_t power = Count - 1; power > 0; --power) sum = fma(sum, x, terms[power - 1]);
    return sum;
}

} // namespace brook::formulas
