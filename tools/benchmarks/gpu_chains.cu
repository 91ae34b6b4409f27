// What a CUDA programmer would write in place of our chains of calls.
#include "gpu_peers.h"

#include <cub/block/block_reduce.cuh>

namespace peer {
namespace {

constexpr int threads = 256;
constexpr int reducingGroups = 2048;

__device__ void addToTotal(float mine, float* total) {
    using Reduce = cub::BlockReduce<float, threads>;
    __shared__ Reduce::TempStorage room;
    const float ours = Reduce(room).Sum(mine);
    if (threadIdx.x == 0) atomicAdd(total, ours);
}

__global__ void chain(const float4* __restrict__ x, const float4* __restrict__ y, int count,
                      float* total) {
    const auto maps = [](float a, float b) {
        const float line = SAXPY_FACTOR * a + b;
        return 0.5f * (line * line + 1);
    };
    float mine = 0;
#pragma unroll 4
    for (int i = blockIdx.x * threads + threadIdx.x; i < count; i += reducingGroups * threads) {
        const float4 a = x[i], b = y[i];
        mine += maps(a.x, b.x) + maps(a.y, b.y) + maps(a.z, b.z) + maps(a.w, b.w);
    }
    addToTotal(mine, total);
}

__global__ void applyMatrix(const float* p, float* q, int size) {
    const int x = blockIdx.x * threads + threadIdx.x, y = blockIdx.y, i = y * size + x;
    if (x < size)
        q[i] = 4.05f * p[i] - (p[i - (x > 0)] + p[i + (x < size - 1)] + p[i - size * (y > 0)] +
                               p[i + size * (y < size - 1)]);
}

__global__ void addScaled(const float* a, float factor, const float* b, float* result, int count) {
    const int i = blockIdx.x * threads + threadIdx.x;
    if (i < count) result[i] = a[i] + factor * b[i];
}

__global__ void dot(const float* a, const float* b, int count, float* total) {
    float mine = 0;
    for (int i = blockIdx.x * threads + threadIdx.x; i < count; i += gridDim.x * threads)
        mine += a[i] * b[i];
    addToTotal(mine, total);
}

} // namespace

void fusedChain(const Job& job) {
    cudaMemsetAsync(job.output, 0, sizeof(float));
    chain<<<reducingGroups, threads>>>(static_cast<const float4*>(job.inputs[0]),
                                       static_cast<const float4*>(job.inputs[1]), job.width / 4,
                                       static_cast<float*>(job.output));
    checkLaunch();
}

void plainConjugateGradients(const Job& job) {
    constexpr size_t mostCount = 4096 * 4096;
    static const std::shared_ptr<char> room = allocate((3 * mostCount + 1) * sizeof(float));
    const int count = job.width * job.height, groups = (count + threads - 1) / threads;
    float* const x = static_cast<float*>(job.output);
    float* const r = reinterpret_cast<float*>(room.get());
    float *const p = r + count, *const q = p + count, *const total = q + count;
    const auto dotProduct = [&](const float* a, const float* b) {
        float result = 0;
        cudaMemsetAsync(total, 0, sizeof result);
        dot<<<std::min(groups, reducingGroups), threads>>>(a, b, count, total);
        copy(&result, total, sizeof result);
        return result;
    };
    clear(x, count * sizeof(float));
    copy(r, job.inputs[0], count * sizeof(float));
    copy(p, r, count * sizeof(float));
    float squares = dotProduct(r, r);
    for (int step = 0; step < SOLVER_STEPS; step++) {
        applyMatrix<<<dim3((job.width + threads - 1) / threads, job.height), threads>>>(p, q,
                                                                                        job.width);
        const float alpha = squares / dotProduct(p, q);
        addScaled<<<groups, threads>>>(x, alpha, p, x, count);
        addScaled<<<groups, threads>>>(r, -alpha, q, r, count);
        const float nextSquares = dotProduct(r, r);
        addScaled<<<groups, threads>>>(r, nextSquares / squares, p, p, count);
        squares = nextSquares;
    }
    checkLaunch();
}

} // namespace peer
