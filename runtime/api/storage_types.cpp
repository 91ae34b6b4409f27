#include <brook/core/bfloat16.h>
#include <brook/core/fixed.h>
#include <brook/core/half.h>

#include <bit>
#include <cmath>

namespace brook::detail {

ushort encodeHalf(float value) { return std::bit_cast<ushort>(static_cast<_Float16>(value)); }

float decodeHalf(ushort bits) { return static_cast<float>(std::bit_cast<_Float16>(bits)); }

ushort encodeBfloat16(float value) {
    const uint bits = std::bit_cast<uint>(value);
    // Rounding could turn a NaN into an infinity or a zero.
    return (std::isnan(value) ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

float decodeBfloat16(ushort bits) { return std::bit_cast<float>(uint{bits} << 16); }

uint encodeFraction(float value, float highest) {
    return static_cast<uint>(std::round(std::fmin(std::fmax(value, 0.0F), 1.0F) * highest));
}

} // namespace brook::detail
