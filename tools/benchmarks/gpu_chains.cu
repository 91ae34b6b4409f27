// What a CUDA programmer would write in place of our chains of calls.
#include "gpu_peers.h"

#include <cub/block/block_reduce.cuh>

namespace peer {
namespace {

constexpr int threads = 256;
constexpr int reducingGroups = 2048;
constexpr int rowsOfThread = 8;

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

__global__ void applyAndDot(const float* __restrict__ p, float* __restrict__ q, int size,
                            float* total) {
    const int x = blockIdx.x * threads + threadIdx.x;
    float mine = 0;
#pragma unroll
    for (int row = 0; row < rowsOfThread; ++row) {
        const int y = blockIdx.y * rowsOfThread + row, i = y * size + x;
        const float value = 4.05f * p[i] - (p[i - (x > 0)] + p[i + (x < size - 1)] +
                                            p[i - size * (y > 0)] + p[i + size * (y < size - 1)]);
        mine += p[i] * value;
        q[i] = value;
    }
    addToTotal(mine, total);
}

__device__ float4 scaledSum(float4 a, float factor, float4 b) {
    return {a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z, a.w + factor * b.w};
}

__global__ void updateAndDot(float4* r, float factor, const float4* q, float* total) {
    const int i = blockIdx.x * threads + threadIdx.x;
    const float4 v = r[i] = scaledSum(r[i], factor, q[i]);
    addToTotal(v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w, total);
}

__global__ void updateBoth(float4* x, float alpha, float4* p, float beta, const float4* r) {
    const int i = blockIdx.x * threads + threadIdx.x;
    const float4 old = p[i], solution = x[i], residual = r[i];
    x[i] = scaledSum(solution, alpha, old);
    p[i] = scaledSum(residual, beta, old);
}

} // namespace

void fusedChain(const Job& job) {
    cudaMemsetAsync(job.output, 0, sizeof(float));
    chain<<<reducingGroups, threads>>>(static_cast<const float4*>(job.inputs[0]),
                                       static_cast<const float4*>(job.inputs[1]), job.width / 4,
                                       static_cast<float*>(job.output));
    checkLaunch();
}

void conjugateGradients(const Job& job, bool isFused) {
    constexpr size_t mostCount = 4096 * 4096;
    static const std::shared_ptr<char> room = allocate((3 * mostCount + 1) * sizeof(float));
    const int count = job.width * job.height, groups = (count + threads - 1) / threads;
    float* const x = static_cast<float*>(job.output);
    float* const r = reinterpret_cast<float*>(room.get());
    float *const p = r + count, *const q = p + count, *const total = q + count;
    const auto totalOf = [&](const auto& launch) {
        float result = 0;
        cudaMemsetAsync(total, 0, sizeof result);
        launch();
        copy(&result, total, sizeof result);
        return result;
    };
    const auto dotProduct = [&](const float* a, const float* b) {
        return totalOf(
            [&] { dot<<<std::min(groups, reducingGroups), threads>>>(a, b, count, total); });
    };
    const auto quads = [](float* values) { return reinterpret_cast<float4*>(values); };
    clear(x, count * sizeof(float));
    copy(r, job.inputs[0], count * sizeof(float));
    copy(p, r, count * sizeof(float));
    float squares = dotProduct(r, r);
    for (int step = 0; isFused && step < SOLVER_STEPS; step++) {
        const dim3 grid(job.width / threads, job.height / rowsOfThread);
        const float alpha =
            squares / totalOf([&] { applyAndDot<<<grid, threads>>>(p, q, job.width, total); });
        const float nextSquares = totalOf(
            [&] { updateAndDot<<<groups / 4, threads>>>(quads(r), -alpha, quads(q), total); });
        updateBoth<<<groups / 4, threads>>>(quads(x), alpha, quads(p), nextSquares / squares,
                                            quads(r));
        squares = nextSquares;
    }
    for (int step = 0; !isFused && step < SOLVER_STEPS; step++) {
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
