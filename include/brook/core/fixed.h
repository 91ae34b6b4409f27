// fixed and shortfixed on the host: 0 to 1, in 255 and 65535 steps. The members hold the raw
// integer. This header stands apart because `fixed` clashes with std::fixed after
// `using namespace std`.
#ifndef BROOK_CORE_FIXED_H
#define BROOK_CORE_FIXED_H

#include "stored_float.h"

namespace brook {
namespace detail {

BROOK_API uint encodeFraction(float value, float highest);

} // namespace detail
} // namespace brook

// A value of the members' own type is taken as the raw integer, which BrookGPU's programs rely on.
// Any other converts as it does in kernels.
#define BROOK_DETAIL_FIXED(T, Steps, highest)                                                      \
    struct T {                                                                                     \
        T(Steps steps = 0) : x(steps) {}                                                           \
        template <typename Number>                                                                 \
        T(Number value, BROOK_DETAIL_IF_NUMBER(Number))                                            \
            : x(static_cast<Steps>(                                                                \
                  brook::detail::encodeFraction(static_cast<float>(value), highest))) {}           \
        operator float() const { return static_cast<float>(x) / highest; }                         \
        BROOK_DETAIL_UPDATES(T)                                                                    \
        Steps x;                                                                                   \
    };                                                                                             \
    BROOK_DETAIL_VECTORS_OF(T, Steps, .x, BROOK_DETAIL_FROM_NUMBER)

BROOK_DETAIL_FIXED(fixed, uchar, 255)
BROOK_DETAIL_FIXED(shortfixed, ushort, 65535)

#endif
