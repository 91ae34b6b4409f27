// Writes an angle that is not negative as n pi / 2 + r, with |r| up to about pi / 4.
#pragma once

#include "formulas/pairs.h"

#include <algorithm>

namespace brook::formulas {

template <typename T> struct Angle {
    Bits<T> quadrant; ///< n, of which only the low two bits count.
    Pair<T> r;
};

/// The 32-bit limbs of 2 / pi from this bit of its table on. They are selected and not loaded, so
/// that no device needs memory for them.
template <typename T> auto windowOfTwoOverPi(Like<T, uint32_t> start) {
    using C = ConstantsOf<T>;
    using Limb = Like<T, uint32_t>;
    constexpr size_t count = C::twoOverPi.size();
    std::array<Limb, count> limbs{};
    std::ranges::copy(C::twoOverPi, limbs.begin());
    for (size_t step = std::bit_floor(count - C::limbsInWindow - 1); step > 0; step /= 2) {
        const auto moves = (start & static_cast<uint32_t>(32 * step)) != 0;
        for (size_t index = 0; index < std::min(step + C::limbsInWindow, count - step); ++index)
            limbs[index] = select(moves, limbs[index + step], limbs[index]);
    }
    const Limb shift = start & 31;
    std::array<Limb, C::limbsInWindow> window{};
    for (size_t index = 0; index < window.size(); ++index)
        window[index] = limbs[index] << shift | limbs[index + 1] >> 1 >> (31 - shift);
    return window;
}

/// x 2 / pi modulo 4, in limbs from the highest, with two bits before the point.
template <typename T> auto timesTwoOverPi(T x) {
    using F = Format<T>;
    const auto significand = convert<uint64_t>((bitsOf(x) & F::fractionMask) + F::fractionMask + 1);
    const auto exponent = convert<uint32_t>(bitsOf(x) >> F::fractionBits);
    // The bits of 2 / pi before this window only add multiples of 4.
    const auto window = windowOfTwoOverPi<T>(exponent - (F::bias + F::fractionBits - 62));
    std::remove_const_t<decltype(window)> product{};
    product.fill(0);
    for (size_t place = 0; 32 * place < F::digits; ++place) {
        const auto factor = significand >> static_cast<int>(32 * place) & UINT32_MAX;
        Like<T, uint64_t> carry = 0;
        for (size_t index = window.size(); index-- > place;) {
            auto& limb = product[index - place];
            carry = carry + factor * convert<uint64_t>(window[index]) + convert<uint64_t>(limb);
            limb = convert<uint32_t>(carry);
            carry = carry >> 32;
        }
    }
    return product;
}

/// The reduction of Payne and Hanek (1983), which works on integers.
template <typename T> Angle<T> reduceLargeAngle(T x) {
    auto limbs = timesTwoOverPi(x);
    const auto quadrant = (limbs[0] + (1 << 29)) >> 30;
    limbs[0] = limbs[0] - (quadrant << 30);
    // An infinity starts the sum with a NaN. The last third of the limbs only gives carries.
    Pair<T> fraction{x * 0};
    Native<T> weight = 4;
    for (size_t index = 0; index < limbs.size() * 2 / 3; ++index) {
        const auto upper =
            index == 0 ? convert<int32_t>(limbs[0]) >> 16 : convert<int32_t>(limbs[index] >> 16);
        for (const auto half : {upper, convert<int32_t>(limbs[index] & 0xffff)}) {
            weight /= 0x10000;
            fraction = fraction + convert<Native<T>>(half) * weight;
        }
    }
    return {convert<Native<Bits<T>>>(quadrant),
            normalized(normalized(fraction) * pairOf<T>(ConstantsOf<T>::halfPi))};
}

/// Without `IsPrecise`, the low part of r may be left at zero.
template <bool IsPrecise, typename T> Angle<T> reduceAngle(T x) {
    using F = Format<T>;
    constexpr auto halfPi = ConstantsOf<T>::halfPi;
    // Cody and Waite's way, which takes off n pi / 2 part by part. The first step is exact.
    const auto byParts = [&]() -> Angle<T> {
        const T sum = fma(x, 1 / halfPi[0], F::rounder);
        const T n = sum - F::rounder;
        const T rough = fma(n, -halfPi[0], x);
        if (!IsPrecise) return {bitsOf(sum), {fma(n, -halfPi[2], fma(n, -halfPi[1], rough))}};
        const Pair<T> r = exactProduct(n, -halfPi[1]) + rough;
        return {bitsOf(sum), orderedSum(r.high, fma(n, -halfPi[2], r.low))};
    };
    return seldom(
        x >= F::twoTo(isSingle<T> ? 17 : 40), [&] { return reduceLargeAngle(x); }, byParts);
}

} // namespace brook::formulas
