// The part of NVRTC's interface that is used, so that building needs no CUDA toolkit.
#pragma once

#include <cstddef>

namespace brook::gpu {

struct NvrtcProgramObject;
using NvrtcProgram = NvrtcProgramObject*;

// X(name, result, parameters...)
#define BROOK_NVRTC_FUNCTIONS(X)                                                                   \
    X(nvrtcVersion, int, int*, int*)                                                               \
    X(nvrtcGetErrorString, const char*, int)                                                       \
    X(nvrtcGetNumSupportedArchs, int, int*)                                                        \
    X(nvrtcGetSupportedArchs, int, int*)                                                           \
    X(nvrtcCreateProgram, int, NvrtcProgram*, const char*, const char*, int, const char* const*,   \
      const char* const*)                                                                          \
    X(nvrtcDestroyProgram, int, NvrtcProgram*)                                                     \
    X(nvrtcCompileProgram, int, NvrtcProgram, int, const char* const*)                             \
    X(nvrtcGetProgramLogSize, int, NvrtcProgram, size_t*)                                          \
    X(nvrtcGetProgramLog, int, NvrtcProgram, char*)                                                \
    X(nvrtcGetCUBINSize, int, NvrtcProgram, size_t*)                                               \
    X(nvrtcGetCUBIN, int, NvrtcProgram, char*)                                                     \
    X(nvrtcGetPTXSize, int, NvrtcProgram, size_t*)                                                 \
    X(nvrtcGetPTX, int, NvrtcProgram, char*)

} // namespace brook::gpu
