// Hand-tuned CUDA: 16-byte accesses, rows shared in registers, and a transpose through shared
// memory.
#include "gpu_peers.h"

namespace peer {
namespace {

constexpr int rowsEach = 4;
constexpr int tile = 64;

template <bool isBlur>
__global__ void filter(const float* __restrict__ a, float* __restrict__ out, int width,
                       int height) {
    const int x = (blockIdx.x * blockDim.x + threadIdx.x) * 4;
    const int y = (blockIdx.y * blockDim.y + threadIdx.y) * rowsEach;
    if (x >= width) return;
    float v[rowsEach + 2][6];
#pragma unroll
    for (int r = 0; r < rowsEach + 2; r++) {
        const float* row = a + size_t(min(max(y + r - 1, 0), height - 1)) * width;
        const float4 middle = *reinterpret_cast<const float4*>(row + x);
        v[r][0] = row[max(x - 1, 0)], v[r][5] = row[min(x + 4, width - 1)];
        v[r][1] = middle.x, v[r][2] = middle.y, v[r][3] = middle.z, v[r][4] = middle.w;
    }
#pragma unroll
    for (int r = 1; r <= rowsEach; r++) {
        const auto at = [&](int c) {
            if (!isBlur)
                return 0.2f * (v[r][c] + v[r][c - 1] + v[r][c + 1] + v[r - 1][c] + v[r + 1][c]);
            float total = 0;
#pragma unroll
            for (int i = 0; i < 9; i++) total += v[r - 1 + i / 3][c - 1 + i % 3];
            return total * (1.0f / 9);
        };
        *reinterpret_cast<float4*>(out + size_t(y + r - 1) * width + x) = {at(1), at(2), at(3),
                                                                           at(4)};
    }
}

__global__ void transpose(const float* __restrict__ a, float* __restrict__ out, int width,
                          int height) {
    __shared__ float held[tile][tile + 1];
    const size_t left = blockIdx.x * tile, top = blockIdx.y * tile;
#pragma unroll
    for (int r = 0; r < tile; r += 8)
        held[r + threadIdx.y][threadIdx.x] =
            a[(left + r + threadIdx.y) * height + top + threadIdx.x];
    __syncthreads();
#pragma unroll
    for (int r = 0; r < tile; r += 8)
        out[(top + r + threadIdx.y) * width + left + threadIdx.x] =
            held[threadIdx.x][r + threadIdx.y];
}

template <typename Kernel> void launch(Kernel kernel, dim3 groups, dim3 threads, const Job& job) {
    kernel<<<groups, threads>>>(static_cast<const float*>(job.inputs[0]),
                                static_cast<float*>(job.output), job.width, job.height);
    checkLaunch();
}

dim3 filterGroups(const Job& job) {
    return dim3((job.width + 255) / 256, job.height / (4 * rowsEach));
}

} // namespace

void tunedStencil(const Job& job) { launch(filter<false>, filterGroups(job), dim3(64, 4), job); }
void tunedBlur(const Job& job) { launch(filter<true>, filterGroups(job), dim3(64, 4), job); }
void tunedTranspose(const Job& job) {
    launch(transpose, dim3(job.width / tile, job.height / tile), dim3(tile, 8), job);
}

} // namespace peer
