// CUDA that is tuned by hand, for the workloads whose targets are set against it. On the CPU, each
// function adds no contender.
#pragma once

#include "harness.h"

#include <vector>

namespace bench::peer {

constexpr int centreCount = 64;
constexpr int dimensions = 32;

#ifdef __CUDACC__

/// It adds in another order than the plain loop.
static __global__ void multiplyByWarps(int rows, const int* first, const int* column,
                                       const float* value, const float* x, float* y) {
    const int row = blockIdx.x * blockDim.y + threadIdx.y;
    if (row >= rows) return;
    float part = 0;
    for (int entry = first[row] + threadIdx.x; entry < first[row + 1]; entry += 32)
        part += value[entry] * x[column[entry]];
    for (int bit = 1; bit < 32; bit *= 2) part += __shfl_xor_sync(~0U, part, bit);
    if (threadIdx.x == 0) y[row] = part;
}

static __global__ void assignFromRegisters(const float4* points, const float4* centres,
                                           int* labels) {
    constexpr int quads = dimensions / 4;
    __shared__ float4 table[centreCount][quads];
    for (int at = threadIdx.x; at < centreCount * quads; at += blockDim.x)
        table[at / quads][at % quads] = centres[at];
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    float4 own[quads];
    for (int quad = 0; quad < quads; ++quad) own[quad] = points[point * quads + quad];
    __syncthreads();
    float nearest = INFINITY;
    int label = 0;
    for (int centre = 0; centre < centreCount; ++centre) {
        float squared = 0;
        for (int quad = 0; quad < quads; ++quad) {
            const float4 other = table[centre][quad];
            const float apart[] = {own[quad].x - other.x, own[quad].y - other.y,
                                   own[quad].z - other.z, own[quad].w - other.w};
            for (const float each : apart) squared += each * each;
        }
        label = squared < nearest ? centre : label;
        nearest = fminf(nearest, squared);
    }
    labels[point] = label;
}

/// A warp takes a point at a time.
static __global__ void accumulateInGroups(int count, const float* points, const int* labels,
                                          float* sums, int* members) {
    __shared__ float ownSums[centreCount][dimensions];
    __shared__ int ownMembers[centreCount];
    for (int centre = threadIdx.y; centre < centreCount; centre += blockDim.y)
        ownSums[centre][threadIdx.x] = ownMembers[centre] = 0;
    __syncthreads();
    for (int point = blockIdx.x * blockDim.y + threadIdx.y; point < count;
         point += gridDim.x * blockDim.y) {
        atomicAdd(&ownSums[labels[point]][threadIdx.x], points[point * dimensions + threadIdx.x]);
        if (threadIdx.x == 0) atomicAdd(&ownMembers[labels[point]], 1);
    }
    __syncthreads();
    for (int centre = threadIdx.y; centre < centreCount; centre += blockDim.y) {
        atomicAdd(&sums[centre * dimensions + threadIdx.x], ownSums[centre][threadIdx.x]);
        if (threadIdx.x == 0) atomicAdd(&members[centre], ownMembers[centre]);
    }
}

inline void addTuned(std::vector<Contender>& all, const char* name, std::function<void()> start) {
    all.push_back({name, std::move(start), all.back().wait});
}

template <typename... Arguments>
void addWarpForEachRow(std::vector<Contender>& all, int rows, Arguments... arguments) {
    addTuned(all, "a warp a row",
             [=] { multiplyByWarps<<<(rows + 7) / 8, dim3(32, 8)>>>(rows, arguments...); });
}

inline void addTunedAssignment(std::vector<Contender>& all, int count, const float* points,
                               const float* centres, int* labels) {
    addTuned(all, "tuned CUDA", [=] {
        assignFromRegisters<<<count / 256, 256>>>(reinterpret_cast<const float4*>(points),
                                                  reinterpret_cast<const float4*>(centres), labels);
    });
}

template <typename... Arguments>
void addTunedUpdate(std::vector<Contender>& all, Arguments... arguments) {
    addTuned(all, "tuned CUDA",
             [=] { accumulateInGroups<<<1024, dim3(dimensions, 8)>>>(arguments...); });
}

#else

template <typename... Arguments> void addWarpForEachRow(const Arguments&... /*unused*/) {}
template <typename... Arguments> void addTunedAssignment(const Arguments&... /*unused*/) {}
template <typename... Arguments> void addTunedUpdate(const Arguments&... /*unused*/) {}

#endif

} // namespace bench::peer
