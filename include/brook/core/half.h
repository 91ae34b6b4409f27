// half on the host. It converts to and from float as it does in kernels.
#ifndef BROOK_CORE_HALF_H
#define BROOK_CORE_HALF_H

#include "stored_float.h"

namespace brook {
namespace detail {

BROOK_API ushort encodeHalf(float value);
BROOK_API float decodeHalf(ushort bits);

} // namespace detail
} // namespace brook

/// An IEEE float of 16 bits.
struct half {
    half(float value = 0) : x(brook::detail::encodeHalf(value)) {}
    template <typename Number>
    half(Number value, BROOK_DETAIL_IF_NUMBER(Number))
        : x(brook::detail::encodeHalf(static_cast<float>(value))) {}
    operator float() const { return brook::detail::decodeHalf(x); }
    BROOK_DETAIL_UPDATES(half)
    ushort x;
};

BROOK_DETAIL_VECTORS_OF(half, half, BROOK_DETAIL_WHOLE, BROOK_DETAIL_FROM_NUMBER)

#endif
