// half, fixed and shortfixed on the host. They convert to and from float as they do in kernels.
// This header stands apart because `fixed` clashes with std::fixed after `using namespace std`.
#ifndef BROOK_CORE_STORAGE_TYPES_H
#define BROOK_CORE_STORAGE_TYPES_H

#include "vector_types.h"

namespace brook {
namespace detail {

BROOK_API ushort encodeHalf(float value);
BROOK_API float decodeHalf(ushort bits);
BROOK_API uint encodeFraction(float value, float highest);

} // namespace detail
} // namespace brook

/// An IEEE float of 16 bits.
struct half {
    half(float value = 0) : x(brook::detail::encodeHalf(value)) {}
    operator float() const { return brook::detail::decodeHalf(x); }
    ushort x;
};

/// From 0 to 1, in 255 steps.
struct fixed {
    fixed(float value = 0) : x(static_cast<uchar>(brook::detail::encodeFraction(value, 255))) {}
    operator float() const { return static_cast<float>(x) / 255; }
    uchar x;
};

/// From 0 to 1, in 65535 steps.
struct shortfixed {
    shortfixed(float value = 0)
        : x(static_cast<ushort>(brook::detail::encodeFraction(value, 65535))) {}
    operator float() const { return static_cast<float>(x) / 65535; }
    ushort x;
};

BROOK_DETAIL_VECTORS(half)
BROOK_DETAIL_VECTORS(fixed)
BROOK_DETAIL_VECTORS(shortfixed)

#endif
