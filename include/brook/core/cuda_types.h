// Lets CUDA's headers follow Brook's. It declares names such as dim3, which an old program may have
// too, so only the headers of half and bfloat16 include it.
#ifndef BROOK_CORE_CUDA_TYPES_H
#define BROOK_CORE_CUDA_TYPES_H

#include "vector_types.h"

// A header of CUDA's that came later would define float2 and its kin again. So the one that defines
// them is read now, with other names in place of those. The rest of CUDA then uses Brook's vectors.
#if !defined(__VECTOR_TYPES_H__) && !defined(BROOK_NO_CUDA_HEADERS) && __cplusplus >= 201103L &&   \
    defined(__has_include)
#if __has_include(<cuda_fp16.h>) && __has_include(<vector_types.h>)
#define char2 brook_cuda_char2
#define char3 brook_cuda_char3
#define char4 brook_cuda_char4
#define uchar2 brook_cuda_uchar2
#define uchar3 brook_cuda_uchar3
#define uchar4 brook_cuda_uchar4
#define short2 brook_cuda_short2
#define short3 brook_cuda_short3
#define short4 brook_cuda_short4
#define ushort2 brook_cuda_ushort2
#define ushort3 brook_cuda_ushort3
#define ushort4 brook_cuda_ushort4
#define int2 brook_cuda_int2
#define int3 brook_cuda_int3
#define int4 brook_cuda_int4
#define uint2 brook_cuda_uint2
#define uint3 brook_cuda_uint3
#define uint4 brook_cuda_uint4
#define long2 brook_cuda_long2
#define long3 brook_cuda_long3
#define long4 brook_cuda_long4
#define ulong2 brook_cuda_ulong2
#define ulong3 brook_cuda_ulong3
#define ulong4 brook_cuda_ulong4
#define float2 brook_cuda_float2
#define float3 brook_cuda_float3
#define float4 brook_cuda_float4
#define double2 brook_cuda_double2
#define double3 brook_cuda_double3
#define double4 brook_cuda_double4
#include <vector_types.h>
#undef char2
#undef char3
#undef char4
#undef uchar2
#undef uchar3
#undef uchar4
#undef short2
#undef short3
#undef short4
#undef ushort2
#undef ushort3
#undef ushort4
#undef int2
#undef int3
#undef int4
#undef uint2
#undef uint3
#undef uint4
#undef long2
#undef long3
#undef long4
#undef ulong2
#undef ulong3
#undef ulong4
#undef float2
#undef float3
#undef float4
#undef double2
#undef double3
#undef double4
#endif
#endif

#endif
