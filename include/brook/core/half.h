// half on the host. It converts to and from float as it does in kernels.
#ifndef BROOK_CORE_HALF_H
#define BROOK_CORE_HALF_H

#include "cuda_types.h"
#include "stored_float.h"

namespace brook {
namespace detail {

BROOK_API ushort encodeHalf(float value);
BROOK_API float decodeHalf(ushort bits);

} // namespace detail
} // namespace brook

// CUDA's header has a `half` and a `half2` too. Device code needs those, so nvcc gets them.
#if defined(__CUDACC__) && !defined(CUDA_NO_HALF)
#include <cuda_fp16.h>
#endif

#if defined(__CUDA_FP16_H__) && !defined(CUDA_NO_HALF)

// Like CUDA's other vectors, these have no constructors.
struct half3 {
    half x, y, z;
};
struct half4 {
    half x, y, z, w;
};
BROOK_DETAIL_ELEMENT(half3, "half3")
BROOK_DETAIL_ELEMENT(half4, "half4")

#else

// If CUDA's header comes later, it then has only the names __half and __half2.
#ifndef CUDA_NO_HALF
#define CUDA_NO_HALF
#endif

/// An IEEE float of 16 bits.
BROOK_DETAIL_HALF_FLOAT(half, Half)

#endif

#endif
