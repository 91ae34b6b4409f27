// cuBLAS and cuFFT of CUDA's major version BROOK_MAJOR. Like the real ones, they cannot start on an
// older driver. This cuBLAS multiplies matrices of one number, and this cuFFT can plan nothing.
#include "double.h"

#include <bit>
#include <cstdint>

namespace {

constexpr int failed = 1;

int start() { return driverDouble().cudaVersion >= BROOK_MAJOR * 1000 ? 0 : failed; }

} // namespace

#pragma GCC visibility push(default)
extern "C" {

int cublasCreate_v2(void** handle) {
    *handle = &driverDouble();
    return start();
}

int cublasSgemmStridedBatched(void*, int, int, int, int, int, const float*, const float* a, int,
                              long long, const float* b, int, long long, const float*, float* c,
                              int, long long, int) {
    *c = *a * *b;
    driverDouble().cublasUsed = BROOK_MAJOR;
    return 0;
}

int cublasDgemmStridedBatched() { return failed; }

// Like the real one, it needs compute capability 8.0 for bfloat16. The numbers are
// library_types.h's and cublas_api.h's.
int cublasGemmStridedBatchedEx(void*, int, int, int, int, int, const float*, const uint16_t* a,
                               int aType, int, long long, const uint16_t* b, int bType, int,
                               long long, const float*, float* c, int cType, int, long long, int,
                               int computeType, int) {
    const bool hasHalves = aType == 2;
    const bool hasBfloats = aType == 14 && driverDouble().computeCapability >= 80;
    if (!(hasHalves || hasBfloats) || bType != aType || cType != 0 || computeType != 68)
        return failed;
    const auto valueOf = [&](uint16_t bits) {
        return hasHalves ? static_cast<float>(std::bit_cast<_Float16>(bits))
                         : std::bit_cast<float>(uint32_t{bits} << 16);
    };
    *c = valueOf(*a) * valueOf(*b);
    driverDouble().cublasUsed = BROOK_MAJOR;
    return 0;
}

int cufftCreate() { return start(); }
int cufftMakePlanMany64() { return failed; }
int cufftDestroy() { return 0; }
int cufftExecC2C() { return failed; }
int cufftExecZ2Z() { return failed; }
}
#pragma GCC visibility pop
