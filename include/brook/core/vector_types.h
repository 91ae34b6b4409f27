// Brook's vectors on the host: float2 to float4, and the same for every other scalar. Each is laid
// out as an array of its components.
#ifndef BROOK_CORE_VECTOR_TYPES_H
#define BROOK_CORE_VECTOR_TYPES_H

#include "element.h"
#include "vector_arithmetic.h"

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

// Old programs use a vector as a pointer to its components.
#define BROOK_DETAIL_COMPONENTS(Component)                                                         \
    typedef bool BrookDetailTruth;                                                                 \
    operator Component*() { return &x; }                                                           \
    operator const Component*() const { return &x; }

// The constructors take a T for each component, and `part` selects what is stored of it. One value
// fills every component, as in a kernel; after two or more, the rest are zero.
#define BROOK_DETAIL_VECTORS_OF(T, Component, part, MORE)                                          \
    struct T##2 {                                                                                  \
        T##2(T all = T()) : x(all part), y(all part) {}                                            \
        T##2(T x_, T y_) : x(x_ part), y(y_ part) {}                                               \
        MORE(T, T##2)                                                                              \
        BROOK_DETAIL_COMPONENTS(Component)                                                         \
        Component x, y;                                                                            \
    };                                                                                             \
    struct T##3 {                                                                                  \
        T##3(T all = T()) : x(all part), y(all part), z(all part) {}                               \
        T##3(T x_, T y_, T z_ = T()) : x(x_ part), y(y_ part), z(z_ part) {}                       \
        MORE(T, T##3)                                                                              \
        BROOK_DETAIL_COMPONENTS(Component)                                                         \
        Component x, y, z;                                                                         \
    };                                                                                             \
    struct T##4 {                                                                                  \
        T##4(T all = T()) : x(all part), y(all part), z(all part), w(all part) {}                  \
        T##4(T x_, T y_, T z_ = T(), T w_ = T())                                                   \
            : x(x_ part), y(y_ part), z(z_ part), w(w_ part) {}                                    \
        MORE(T, T##4)                                                                              \
        BROOK_DETAIL_COMPONENTS(Component)                                                         \
        Component x, y, z, w;                                                                      \
    };                                                                                             \
    BROOK_DETAIL_NAMES(T)

#define BROOK_DETAIL_NAMES(T)                                                                      \
    BROOK_DETAIL_ELEMENT(T, #T)                                                                    \
    BROOK_DETAIL_ELEMENT(T##2, #T "2")                                                             \
    BROOK_DETAIL_ELEMENT(T##3, #T "3")                                                             \
    BROOK_DETAIL_ELEMENT(T##4, #T "4")

// Without these, == would compare addresses. They are templates, so that a program's own operator
// wins.
template <typename Vector>
typename Vector::BrookDetailTruth operator==(const Vector& a, const Vector& b) {
    for (size_t i = 0; i < sizeof a / sizeof a.x; ++i)
        if (!((&a.x)[i] <= (&b.x)[i] && (&a.x)[i] >= (&b.x)[i])) return false;
    return true;
}
template <typename Vector>
typename Vector::BrookDetailTruth operator!=(const Vector& a, const Vector& b) {
    return !(a == b);
}

#define BROOK_DETAIL_WHOLE
#define BROOK_DETAIL_CONVERSION(T, Vector)                                                         \
    template <typename Other>                                                                      \
    Vector(const Other& other, typename brook::detail::IfAlike<Other, Vector>::Type* = 0) {        \
        for (int i = 0; i < brook::detail::Parts<Other>::count; ++i)                               \
            (&x)[i] = brook::detail::converted<T>((&other.x)[i]);                                  \
    }
#define BROOK_DETAIL_VECTORS(T)                                                                    \
    struct T##2;                                                                                   \
    struct T##3;                                                                                   \
    struct T##4;                                                                                   \
    BROOK_DETAIL_ARITHMETIC_OF(T)                                                                  \
    BROOK_DETAIL_VECTORS_OF(T, T, BROOK_DETAIL_WHOLE, BROOK_DETAIL_CONVERSION)

BROOK_DETAIL_VECTORS(bool)

// CUDA's headers have vectors of the same names and sizes. If those came first, they are used.
#ifdef __VECTOR_TYPES_H__
#define BROOK_DETAIL_HAS_CUDA_VECTORS
#define BROOK_DETAIL_COMMON_VECTORS(T) BROOK_DETAIL_ARITHMETIC_OF(T) BROOK_DETAIL_NAMES(T)
#else
#define BROOK_DETAIL_COMMON_VECTORS BROOK_DETAIL_VECTORS
#endif

#ifdef __NV_SILENCE_DEPRECATION_BEGIN
__NV_SILENCE_DEPRECATION_BEGIN
#endif
BROOK_DETAIL_COMMON_VECTORS(char)
BROOK_DETAIL_COMMON_VECTORS(uchar)
BROOK_DETAIL_COMMON_VECTORS(short)
BROOK_DETAIL_COMMON_VECTORS(ushort)
BROOK_DETAIL_COMMON_VECTORS(int)
BROOK_DETAIL_COMMON_VECTORS(uint)
BROOK_DETAIL_COMMON_VECTORS(long)
BROOK_DETAIL_COMMON_VECTORS(ulong)
BROOK_DETAIL_COMMON_VECTORS(float)
BROOK_DETAIL_COMMON_VECTORS(double)
#ifdef __NV_SILENCE_DEPRECATION_END
__NV_SILENCE_DEPRECATION_END
#endif
BROOK_DETAIL_ELEMENT(signed char, "char")
BROOK_DETAIL_ELEMENT(wchar_t, "int")
// C++98 has these only as an extension.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"
BROOK_DETAIL_ELEMENT(long long, "long")
BROOK_DETAIL_ELEMENT(unsigned long long, "ulong")
#pragma GCC diagnostic pop

// Other names for half and bfloat16: CUDA's, and the compiler's own.
struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;
BROOK_DETAIL_ELEMENT(__half, "half")
BROOK_DETAIL_ELEMENT(__half2, "half2")
BROOK_DETAIL_ELEMENT(__nv_bfloat16, "bfloat16")
BROOK_DETAIL_ELEMENT(__nv_bfloat162, "bfloat162")
#if defined(__FLT16_MANT_DIG__) && defined(__SSE2__) && !defined(__CUDACC__)
BROOK_DETAIL_ELEMENT(_Float16, "half")
#endif

#if __cplusplus >= 201103L
BROOK_DETAIL_ELEMENT(char16_t, "ushort")
BROOK_DETAIL_ELEMENT(char32_t, "uint")
#endif
#ifdef __cpp_char8_t
BROOK_DETAIL_ELEMENT(char8_t, "uchar")
#endif

#endif
