#include "gpu_peers.h"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>
#include <cublas_v2.h>
#include <cuda.h>

#include <stdexcept>

namespace peer {
namespace {

void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

size_t countOf(const Job& job) { return size_t(job.width) * job.height; }
const float* floats(const Job& job, int input) {
    return static_cast<const float*>(job.inputs[input]);
}

template <typename T> const T* inputOf(const Job& job, int input) {
    return static_cast<const T*>(job.inputs[input]);
}

/// Room for CUB's own use, and for outputs that are not compared.
constexpr size_t roomBytes = size_t{1} << 30;
template <typename T = void> T* room(int which) {
    static const std::shared_ptr<char> rooms[] = {allocate(roomBytes), allocate(roomBytes)};
    return reinterpret_cast<T*>(rooms[which].get());
}

template <typename Value, typename Level> void cubHistogram(const Job& job, Level end) {
    size_t bytes = roomBytes;
    check(cub::DeviceHistogram::HistogramEven(room(0), bytes, inputOf<Value>(job, 0),
                                              static_cast<int*>(job.output), HISTOGRAM_BINS + 1,
                                              Level(0), end, job.width));
}

cublasHandle_t cublas() {
    static cublasHandle_t handle = nullptr;
    if (!handle) check(cublasCreate(&handle));
    return handle;
}

__global__ void tinySaxpy(Job job) {
    const int i = threadIdx.x;
    if (i < job.width)
        static_cast<float*>(job.output)[i] =
            SAXPY_FACTOR * static_cast<const float*>(job.inputs[0])[i] +
            static_cast<const float*>(job.inputs[1])[i];
}

} // namespace

bool hasDevice() {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

std::shared_ptr<char> allocate(size_t bytes) {
    char* memory = nullptr;
    check(cudaMalloc(&memory, bytes));
    return {memory, cudaFree};
}

void copy(void* to, const void* from, size_t bytes) {
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}
void clear(void* memory, size_t bytes) { check(cudaMemset(memory, 0, bytes)); }
void wait() { check(cudaDeviceSynchronize()); }
void checkLaunch() { check(cudaGetLastError()); }

void deviceCopy(const Job& job, size_t elementBytes) {
    check(cudaMemcpyAsync(job.output, job.inputs[0], countOf(job) * elementBytes,
                          cudaMemcpyDeviceToDevice));
}

void cubSaxpy(const Job& job) {
    check(cub::DeviceTransform::Transform(
        cuda::std::make_tuple(floats(job, 0), floats(job, 1)), static_cast<float*>(job.output),
        countOf(job), [] __device__(float x, float y) { return SAXPY_FACTOR * x + y; }));
}

void cubSum(const Job& job) {
    size_t scratchBytes = size_t{4} << 20;
    static const std::shared_ptr<char> scratch = allocate(scratchBytes);
    check(cub::DeviceReduce::Sum(scratch.get(), scratchBytes, floats(job, 0),
                                 static_cast<float*>(job.output), countOf(job)));
}

void cubScan(const Job& job) {
    size_t bytes = roomBytes;
    check(cub::DeviceScan::InclusiveSum(room(0), bytes, inputOf<int>(job, 0),
                                        static_cast<int*>(job.output), job.width));
}

void cubCompaction(const Job& job) {
    size_t bytes = roomBytes;
    check(cub::DeviceSelect::Flagged(room(0), bytes, inputOf<int>(job, 0), inputOf<bool>(job, 1),
                                     static_cast<int*>(job.output), room<int>(1), job.width));
}

void cubSortPairs(const Job& job) {
    size_t bytes = roomBytes;
    check(cub::DeviceRadixSort::SortPairs(room(0), bytes, inputOf<unsigned>(job, 0),
                                          room<unsigned>(1), floats(job, 1),
                                          static_cast<float*>(job.output), job.width));
}

void cubByteHistogram(const Job& job) { cubHistogram<unsigned char>(job, HISTOGRAM_BINS); }
void cubFloatHistogram(const Job& job) { cubHistogram<float>(job, 1.0F); }

void cublasProduct(const Job& job) {

    const float one = 1, zero = 0;
    const int n = job.width;
    // cuBLAS reads columns where we read rows, so the operands change places.
    check(cublasSgemm(cublas(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, floats(job, 1), n,
                      floats(job, 0), n, &zero, static_cast<float*>(job.output), n));
}

void cublasNarrowProduct(const Job& job, bool isBfloat) {
    const float one = 1, zero = 0;
    const int n = job.width;
    const cudaDataType type = isBfloat ? CUDA_R_16BF : CUDA_R_16F;
    check(cublasGemmEx(cublas(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, job.inputs[1], type, n,
                       job.inputs[0], type, n, &zero, job.output, CUDA_R_32F, n, CUBLAS_COMPUTE_32F,
                       CUBLAS_GEMM_DEFAULT));
}

void cublasMatrixVector(const Job& job) {
    const float one = 1, zero = 0;
    check(cublasSgemv(cublas(), CUBLAS_OP_T, job.width, job.height, &one, floats(job, 0), job.width,
                      floats(job, 1), 1, &zero, static_cast<float*>(job.output), 1));
}

void takeAndFreeFromPool(size_t bytes) {
    static cudaMemPool_t pool = nullptr;
    if (!pool) {
        uint64_t keepsEverything = UINT64_MAX;
        check(cudaDeviceGetDefaultMemPool(&pool, 0));
        check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keepsEverything));
    }
    void* memory = nullptr;
    check(cudaMallocAsync(&memory, bytes, nullptr));
    check(cudaFreeAsync(memory, nullptr));
}

void launchByDriver(const Job& job) {
    static decltype(&cuLaunchKernel) launch = nullptr;
    static cudaFunction_t function = nullptr;
    if (!launch) {
        check(cudaGetDriverEntryPointByVersion("cuLaunchKernel", reinterpret_cast<void**>(&launch),
                                               12000, cudaEnableLegacyStream));
        check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(tinySaxpy)));
    }
    void* parameters[] = {const_cast<Job*>(&job)};
    if (launch(function, 1, 1, 1, 256, 1, 1, 0, nullptr, parameters, nullptr) != CUDA_SUCCESS)
        throw std::runtime_error("cuLaunchKernel failed");
}

} // namespace peer
