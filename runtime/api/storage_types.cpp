#include <brook/core/fixed.h>
#include <brook/core/half.h>

#include <bit>
#include <cmath>

namespace brook::detail {

ushort encodeHalf(float value) { return std::bit_cast<ushort>(static_cast<_Float16>(value)); }

float decodeHalf(ushort bits) { return static_cast<float>(std::bit_cast<_Float16>(bits)); }

uint encodeFraction(float value, float highest) {
    return static_cast<uint>(std::round(std::fmin(std::fmax(value, 0.0F), 1.0F) * highest));
}

} // namespace brook::detail
