// What half, bfloat16, fixed and shortfixed share on the host. As in kernels, they compute in
// float, and every store rounds.
#ifndef BROOK_CORE_STORED_FLOAT_H
#define BROOK_CORE_STORED_FLOAT_H

#include "vector_types.h"

namespace brook {
namespace detail {

template <typename T> struct ConvertsToFloat {
    static char test(float);
    static long test(...);
    static const T& make();
    enum { Value = sizeof(test(make())) == 1 };
};
template <bool> struct OnlyIf {};
template <> struct OnlyIf<true> {
    typedef void Void;
};

/// Converts a number as C does when the other operand is a float.
template <typename Number> float besideFloat(Number value) { return static_cast<float>(value); }
inline double besideFloat(double value) { return value; }

} // namespace detail
} // namespace brook

/// A constructor's last parameter, which enables the constructor only if T converts to float.
#define BROOK_DETAIL_IF_NUMBER(T)                                                                  \
    typename brook::detail::OnlyIf<brook::detail::ConvertsToFloat<T>::Value>::Void* = 0

#define BROOK_DETAIL_UPDATE(T, op)                                                                 \
    template <typename Number> T& operator op##=(Number value) {                                   \
        return *this = T(static_cast<float>(*this) op brook::detail::besideFloat(value));          \
    }
#define BROOK_DETAIL_STEP(T, step, op)                                                             \
    T& operator step() { return *this op## = 1; }                                                  \
    T operator step(int) {                                                                         \
        const T old = *this;                                                                       \
        *this op## = 1;                                                                            \
        return old;                                                                                \
    }
#define BROOK_DETAIL_UPDATES(T)                                                                    \
    BROOK_DETAIL_UPDATE(T, +)                                                                      \
    BROOK_DETAIL_UPDATE(T, -)                                                                      \
    BROOK_DETAIL_UPDATE(T, *)                                                                      \
    BROOK_DETAIL_UPDATE(T, /)                                                                      \
    BROOK_DETAIL_STEP(T, ++, +)                                                                    \
    BROOK_DETAIL_STEP(T, --, -)

/// So that a plain number converts to a vector in one step, as an argument must.
#define BROOK_DETAIL_FROM_NUMBER(T, Vector)                                                        \
    template <typename Number> Vector(Number all, BROOK_DETAIL_IF_NUMBER(Number)) {                \
        *this = Vector(T(all));                                                                    \
    }

/// A float of 16 bits and its vectors. `Format` ends the names of its two conversions.
#define BROOK_DETAIL_HALF_FLOAT(T, Format)                                                         \
    struct T {                                                                                     \
        T(float value = 0) : x(brook::detail::encode##Format(value)) {}                            \
        template <typename Number>                                                                 \
        T(Number value, BROOK_DETAIL_IF_NUMBER(Number))                                            \
            : x(brook::detail::encode##Format(static_cast<float>(value))) {}                       \
        operator float() const { return brook::detail::decode##Format(x); }                        \
        BROOK_DETAIL_UPDATES(T)                                                                    \
        ushort x;                                                                                  \
    };                                                                                             \
    BROOK_DETAIL_VECTORS_OF(T, T, BROOK_DETAIL_WHOLE, BROOK_DETAIL_FROM_NUMBER)

#endif
