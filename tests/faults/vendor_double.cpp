// cuBLAS and cuFFT of CUDA's major version BROOK_MAJOR. Like the real ones, they cannot start on an
// older driver. This cuBLAS multiplies matrices of one float, and this cuFFT can plan nothing.
#include "double.h"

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

int cufftCreate() { return start(); }
int cufftMakePlanMany64() { return failed; }
int cufftDestroy() { return 0; }
int cufftExecC2C() { return failed; }
int cufftExecZ2Z() { return failed; }
}
#pragma GCC visibility pop
