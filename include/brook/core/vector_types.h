// Brook's vectors on the host: float2 to float4, and the same for every other scalar. Each is laid
// out as an array of its lanes.
#ifndef BROOK_CORE_VECTOR_TYPES_H
#define BROOK_CORE_VECTOR_TYPES_H

#include "element.h"

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define BROOK_DETAIL_VECTORS(T)                                                                    \
    struct T##2 {                                                                                  \
        T##2(T x_ = T(), T y_ = T()) : x(x_), y(y_) {}                                             \
        T x, y;                                                                                    \
    };                                                                                             \
    struct T##3 {                                                                                  \
        T##3(T x_ = T(), T y_ = T(), T z_ = T()) : x(x_), y(y_), z(z_) {}                          \
        T x, y, z;                                                                                 \
    };                                                                                             \
    struct T##4 {                                                                                  \
        T##4(T x_ = T(), T y_ = T(), T z_ = T(), T w_ = T()) : x(x_), y(y_), z(z_), w(w_) {}       \
        T x, y, z, w;                                                                              \
    };                                                                                             \
    BROOK_DETAIL_ELEMENT(T, #T)                                                                    \
    BROOK_DETAIL_ELEMENT(T##2, #T "2")                                                             \
    BROOK_DETAIL_ELEMENT(T##3, #T "3")                                                             \
    BROOK_DETAIL_ELEMENT(T##4, #T "4")

BROOK_DETAIL_VECTORS(bool)
BROOK_DETAIL_VECTORS(char)
BROOK_DETAIL_VECTORS(uchar)
BROOK_DETAIL_VECTORS(short)
BROOK_DETAIL_VECTORS(ushort)
BROOK_DETAIL_VECTORS(int)
BROOK_DETAIL_VECTORS(uint)
BROOK_DETAIL_VECTORS(long)
BROOK_DETAIL_VECTORS(ulong)
BROOK_DETAIL_VECTORS(float)
BROOK_DETAIL_VECTORS(double)
BROOK_DETAIL_ELEMENT(signed char, "char")
#if __cplusplus >= 201103L
BROOK_DETAIL_ELEMENT(long long, "long")
BROOK_DETAIL_ELEMENT(unsigned long long, "ulong")
#endif

#endif
