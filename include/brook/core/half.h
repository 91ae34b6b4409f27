// half on the host. It converts to and from float as it does in kernels.
#ifndef BROOK_CORE_HALF_H
#define BROOK_CORE_HALF_H

#include "vector_types.h"

namespace brook {
namespace detail {

BROOK_API ushort encodeHalf(float value);
BROOK_API float decodeHalf(ushort bits);

} // namespace detail
} // namespace brook

/// An IEEE float of 16 bits.
struct half {
    half(float value = 0) : x(brook::detail::encodeHalf(value)) {}
    operator float() const { return brook::detail::decodeHalf(x); }
    ushort x;
};

BROOK_DETAIL_VECTORS(half)

#endif
