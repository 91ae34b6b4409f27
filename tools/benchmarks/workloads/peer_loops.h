// The loops around a peer's code for one position: plain CUDA under nvcc, and OpenMP otherwise.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#ifdef __CUDACC__
#define PEER __host__ __device__ inline
#define UNROLLED _Pragma("unroll")
#else
#define PEER __attribute__((always_inline)) inline
#define UNROLLED _Pragma("GCC unroll 32")
#endif
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a type
#define IN(Type) const Type* __restrict__
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a type
#define OUT(Type) Type* __restrict__

namespace bench::peer {

struct At {
    int x = 1;
    int y = 1;
    int z = 1;
};

template <typename T> PEER T least(T a, T b) { return b < a ? b : a; }
template <typename T> PEER T most(T a, T b) { return a < b ? b : a; }
/// A subscript that is clamped, or that wraps around, where it may need to.
template <bool isNearEdge = true> PEER int inside(int subscript, int extent) {
    return isNearEdge ? least(most(subscript, 0), extent - 1) : subscript;
}
template <bool isNearEdge> PEER int wrapped(int subscript, int extent) {
    return isNearEdge ? (subscript + extent) % extent : subscript;
}

template <typename T> PEER void addAtomically(T* place, T value) {
#ifdef __CUDA_ARCH__
    atomicAdd(place, value);
#elif !defined(__CUDACC__)
#pragma omp atomic
    *place += value;
#endif
}

template <typename T> PEER void addToOwn(T* place, T value) {
#ifdef __CUDACC__
    addAtomically(place, value);
#else
    *place += value;
#endif
}

PEER void lowerAtomically(int* place, int value) {
#ifdef __CUDA_ARCH__
    atomicMin(place, value);
#else
    int old = __atomic_load_n(place, __ATOMIC_RELAXED);
    while (value < old && !__atomic_compare_exchange_n(place, &old, value, true, __ATOMIC_RELAXED,
                                                       __ATOMIC_RELAXED)) {
    }
#endif
}

#ifdef __CUDACC__

constexpr bool isOnGpu = true;

template <auto atPosition, typename... Arguments>
__global__ void positionKernel(At end, Arguments... arguments) {
    const At at{static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
                static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y),
                static_cast<int>(blockIdx.z)};
    if (at.x < end.x && at.y < end.y) atPosition(at, arguments...);
}

template <auto atPosition, typename... Arguments> void forEach(At end, Arguments... arguments) {
    const int width = end.y == 1 ? 256 : end.x <= 16 ? 16 : 32;
    const dim3 block(width, 256 / width);
    const dim3 grid((end.x + block.x - 1) / block.x, (end.y + block.y - 1) / block.y, end.z);
    positionKernel<atPosition><<<grid, block>>>(end, arguments...);
}

template <auto atPosition, typename... Arguments>
void forEachUneven(int count, Arguments... arguments) {
    forEach<atPosition>({count}, arguments...);
}

template <auto nearEdge, auto inInterior, typename... Arguments>
void forEachInStencil(At end, Arguments... arguments) {
    forEach<nearEdge>(end, arguments...);
}

template <auto atPosition, auto alongRow, typename... Arguments>
void forEachInRows(At end, Arguments... arguments) {
    forEach<atPosition>(end, arguments...);
}

template <auto atPosition, typename T, typename... Arguments>
void accumulate(int count, T* totals, int /*length*/, Arguments... arguments) {
    forEach<atPosition>({count}, totals, arguments...);
}

/// A block takes one row.
template <auto valueAt, bool isMaximum, typename... Arguments>
__global__ void rowKernel(int length, float* results, Arguments... arguments) {
    __shared__ float partials[256];
    const auto joined = [](float a, float b) { return isMaximum ? fmaxf(a, b) : a + b; };
    float own = isMaximum ? -INFINITY : 0;
    for (int x = threadIdx.x; x < length; x += 256)
        own = joined(own, valueAt({x, static_cast<int>(blockIdx.x)}, arguments...));
    for (int half = 128; half > 0; half /= 2) {
        if (threadIdx.x >= half && threadIdx.x < 2 * half) partials[threadIdx.x] = own;
        __syncthreads();
        if (threadIdx.x < half) own = joined(own, partials[threadIdx.x + half]);
    }
    if (threadIdx.x == 0) results[blockIdx.x] = own;
}

template <auto valueAt, bool isMaximum, typename... Arguments>
void reduceRows(At end, float* results, Arguments... arguments) {
    rowKernel<valueAt, isMaximum><<<end.y, 256>>>(end.x, results, arguments...);
}

#else

constexpr bool isOnGpu = false;

// Each thread has its own copy of the arguments. Shared ones would be read again after every store,
// which keeps the loops from being vectorised.
template <auto atPosition, typename... Arguments> void forEach(At end, Arguments... arguments) {
    const auto run = [=](At at) { atPosition(at, arguments...); };
    if (end.y * end.z == 1) {
#pragma omp parallel for firstprivate(end, run)
        for (int x = 0; x < end.x; ++x) run({x, 0, 0});
        return;
    }
#pragma omp parallel for collapse(2) firstprivate(end, run)
    for (int z = 0; z < end.z; ++z)
        for (int y = 0; y < end.y; ++y)
#pragma omp simd
            for (int x = 0; x < end.x; ++x) run({x, y, z});
}

template <auto atPosition, typename... Arguments>
void forEachUneven(int count, Arguments... arguments) {
    const auto run = [=](At at) { atPosition(at, arguments...); };
#pragma omp parallel for schedule(dynamic, 1024) firstprivate(run)
    for (int x = 0; x < count; ++x) run({x, 0, 0});
}

/// The positions that have all their neighbours get a loop of their own, which can be vectorised.
template <auto nearEdge, auto inInterior, typename... Arguments>
void forEachInStencil(At end, Arguments... arguments) {
    const auto runEdge = [=](At at) { nearEdge(at, arguments...); };
    const auto run = [=](At at) { inInterior(at, arguments...); };
#pragma omp parallel for collapse(2) firstprivate(end, runEdge, run)
    for (int z = 0; z < end.z; ++z)
        for (int y = 0; y < end.y; ++y) {
            const bool isRim =
                y == 0 || y == end.y - 1 || (end.z > 1 && (z == 0 || z == end.z - 1));
            for (int x = 0; x < end.x; x += isRim ? 1 : end.x - 1) runEdge({x, y, z});
            if (isRim) continue;
#pragma omp simd
            for (int x = 1; x < end.x - 1; ++x) run({x, y, z});
        }
}

/// Each thread has its own copy of the totals, which `atPosition` updates with `addToOwn`.
template <auto atPosition, typename T, typename... Arguments>
void accumulate(int count, T* totals, int length, Arguments... arguments) {
    const auto run = [=](At at, T* own) { atPosition(at, own, arguments...); };
#pragma omp parallel for reduction(+ : totals[ : length]) firstprivate(run)
    for (int x = 0; x < count; ++x) run({x, 0, 0}, totals);
}

/// For loops that a CPU needs in another order. `alongRow` does all of a row's positions.
template <auto atPosition, auto alongRow, typename... Arguments>
void forEachInRows(At end, Arguments... arguments) {
    const auto run = [=](At at) { alongRow(at, arguments...); };
#pragma omp parallel for collapse(2) firstprivate(end, run)
    for (int z = 0; z < end.z; ++z)
        for (int y = 0; y < end.y; ++y) run({0, y, z});
}

template <auto valueAt, bool isMaximum, typename... Arguments>
void reduceRows(At end, float* results, Arguments... arguments) {
    const auto valueOf = [=](At at) { return valueAt(at, arguments...); };
#pragma omp parallel for firstprivate(end, valueOf)
    for (int y = 0; y < end.y; ++y) {
        float sum = 0;
        float highest = -INFINITY;
#pragma omp simd reduction(+ : sum) reduction(max : highest)
        for (int x = 0; x < end.x; ++x) {
            const float value = valueOf({x, y});
            sum += value;
            highest = most(highest, value);
        }
        results[y] = isMaximum ? highest : sum;
    }
}

#endif

} // namespace bench::peer
