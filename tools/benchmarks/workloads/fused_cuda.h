// Chains of calls as a CUDA programmer would fuse them by hand. On the CPU there are none.
#pragma once

#ifdef __CUDACC__

#include "workloads/peer_loops.h"

namespace bench::fused {

using peer::inside;

constexpr int tileWidth = 64;
constexpr int tileThreadRows = 8;
constexpr int cellsOfThread = 7;
constexpr int tileHeight = tileThreadRows * cellsOfThread;

/// Some planes of a square stream, in shared memory. Each thread has a short column of them.
template <bool clamps> struct Tile {
    float* planes;
    int left, top, n;

    __device__ float& at(int plane, int x, int y) const {
        if (clamps) x = inside(left + x, n) - left, y = inside(top + y, n) - top;
        return planes[(plane * tileHeight + y) * tileWidth + x];
    }

    /// `step(read, next)` gives one cell's next values in `count` planes, from `first` on.
    template <int count, typename Step> __device__ void update(int first, Step step) const {
        float next[cellsOfThread][count];
        const int x = threadIdx.x, y = threadIdx.y * cellsOfThread;
        UNROLLED
        for (int cell = 0; cell < cellsOfThread; ++cell)
            step(
                [&](int plane, int dx = 0, int dy = 0) { return at(plane, x + dx, y + cell + dy); },
                next[cell]);
        __syncthreads();
        UNROLLED
        for (int index = 0; index < cellsOfThread * count; ++index)
            planes[((first + index % count) * tileHeight + y + index / count) * tileWidth + x] =
                next[index / count][index % count];
        __syncthreads();
    }
};

struct Streams {
    float* of[3];
};

/// A chain has `planes`, `inputs`, `outputs`, `halo` and `wraps`, and runs on a tile.
template <typename Chain>
__global__ void __launch_bounds__(tileWidth* tileThreadRows)
    tileKernel(Chain chain, int n, Streams from, Streams to) {
    constexpr int margin = 5 * tileWidth; // For what the outermost cells read.
    __shared__ float room[Chain::planes * tileHeight * tileWidth + 2 * margin];
    constexpr int halo = Chain::halo;
    const int left = blockIdx.x * (tileWidth - 2 * halo) - halo;
    const int top = blockIdx.y * (tileHeight - 2 * halo) - halo;
    const Tile<false> tile{room + margin, left, top, n};
    const auto index = [&](int at) { return Chain::wraps ? (at + n) % n : inside(at, n); };
    const int x = threadIdx.x, first = threadIdx.y * cellsOfThread;
    UNROLLED
    for (int each = 0; each < Chain::inputs * cellsOfThread; ++each)
        tile.at(each / cellsOfThread, x, first + each % cellsOfThread) =
            from.of[each / cellsOfThread]
                   [index(top + first + each % cellsOfThread) * n + index(left + x)];
    __syncthreads();
    if (Chain::wraps || (left > 0 && top > 0 && left + tileWidth < n && top + tileHeight < n))
        chain(tile);
    else
        chain(Tile<true>{room + margin, left, top, n});
    if (x < halo || x >= tileWidth - halo || left + x >= n) return;
    UNROLLED
    for (int each = 0; each < Chain::outputs * cellsOfThread; ++each)
        if (const int y = first + each % cellsOfThread;
            y >= halo && y < tileHeight - halo && top + y < n)
            to.of[each / cellsOfThread][(top + y) * n + left + x] =
                tile.at(each / cellsOfThread, x, y);
}

template <typename Chain> void inTiles(Chain chain, int n, Streams from, Streams to) {
    const dim3 grid((n - 1) / (tileWidth - 2 * Chain::halo) + 1,
                    (n - 1) / (tileHeight - 2 * Chain::halo) + 1);
    tileKernel<<<grid, dim3(tileWidth, tileThreadRows)>>>(chain, n, from, to);
}

template <int fields, int steps, bool isTorus = false> struct TimeLoop {
    static constexpr int planes = fields, inputs = fields, outputs = fields, halo = steps;
    static constexpr bool wraps = isTorus;
};

/// Takes `count` steps, which leave the fields where they were.
template <typename Chain> void takeSteps(int count, int n, Streams fields, Streams spare) {
    for (int done = 0; done < count; done += 2 * Chain::halo) {
        inTiles(Chain{}, n, fields, spare);
        inTiles(Chain{}, n, spare, fields);
    }
}

struct Heat : TimeLoop<1, 8> {
    template <typename Tile> __device__ void operator()(const Tile& tile) const {
        for (int step = 0; step < halo; ++step)
            tile.template update<1>(0, [](auto u, float* next) {
                *next = 0.2F * (u(0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1));
            });
    }
};

/// The planes are ez, hx and hy.
struct Maxwell : TimeLoop<3, 8> {
    template <typename Tile> __device__ void operator()(const Tile& tile) const {
        for (int step = 0; step < halo; ++step) {
            tile.template update<2>(1, [](auto f, float* h) {
                h[0] = f(1) - 0.5F * (f(0, 0, 1) - f(0));
                h[1] = f(2) + 0.5F * (f(0, 1, 0) - f(0));
            });
            tile.template update<1>(0, [](auto f, float* ez) {
                *ez = f(0) + 0.5F * (f(2) - f(2, -1, 0) - f(1) + f(1, 0, -1));
            });
        }
    }
};

struct Reaction : TimeLoop<2, 4, true> {
    template <typename Tile> __device__ void operator()(const Tile& tile) const {
        for (int step = 0; step < halo; ++step)
            tile.template update<2>(0, [](auto f, float* next) {
                const auto laplacian = [&](int p) {
                    return f(p, -1, 0) + f(p, 1, 0) + f(p, 0, -1) + f(p, 0, 1) - 4 * f(p);
                };
                const float a = f(0), b = f(1);
                next[0] = a + 0.16F * laplacian(0) - a * b * b + 0.045F * (1 - a);
                next[1] = b + 0.08F * laplacian(1) + a * b * b - 0.095F * b;
            });
    }
};

template <int planeCount, int reach> struct Pipeline {
    static constexpr int planes = planeCount, inputs = 1, outputs = 1, halo = reach;
    static constexpr bool wraps = false;
};

struct Harris : Pipeline<3, 2> {
    template <typename Tile> __device__ void operator()(const Tile& tile) const {
        tile.template update<3>(0, [](auto a, float* products) {
            const float gx = (a(0, 1, -1) - a(0, -1, -1) + 2 * (a(0, 1, 0) - a(0, -1, 0)) +
                              a(0, 1, 1) - a(0, -1, 1)) *
                             0.125F;
            const float gy = (a(0, -1, 1) - a(0, -1, -1) + 2 * (a(0, 0, 1) - a(0, 0, -1)) +
                              a(0, 1, 1) - a(0, 1, -1)) *
                             0.125F;
            products[0] = gx * gx, products[1] = gy * gy, products[2] = gx * gy;
        });
        tile.template update<1>(0, [](auto products, float* response) {
            float sums[3] = {};
            UNROLLED
            for (int near = 0; near < 27; ++near)
                sums[near / 9] += products(near / 9, near % 3 - 1, near / 3 % 3 - 1);
            const float trace = sums[0] + sums[1];
            *response = sums[0] * sums[1] - sums[2] * sums[2] - 0.04F * trace * trace;
        });
    }
};

struct UnsharpMask : Pipeline<2, 4> {
    const float* weights;

    template <typename Tile> __device__ void operator()(const Tile& tile) const {
        const auto blur = [&](auto read, int plane, int dx, int dy) {
            float total = 0;
            UNROLLED
            for (int d = -halo; d <= halo; ++d)
                total += __ldg(&weights[d + halo]) * read(plane, d * dx, d * dy);
            return total;
        };
        tile.template update<1>(1, [&](auto a, float* b) { *b = blur(a, 0, 1, 0); });
        tile.template update<1>(
            0, [&](auto a, float* b) { *b = a(0) + 0.7F * (a(0) - blur(a, 1, 0, 1)); });
    }
};

constexpr int volumeSteps = 2;
constexpr int volumeRows = 16;

/// A block marches along z. Each step's last planes are in registers, a plane behind the step
/// before.
static __global__ void __launch_bounds__(tileWidth* volumeRows)
    heatInVolume(int n, const float* __restrict__ u, float* __restrict__ next) {
    __shared__ float planes[2][volumeSteps][volumeRows][tileWidth];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int x = blockIdx.x * (tileWidth - 2 * volumeSteps) - volumeSteps + tx;
    const int y = blockIdx.y * (volumeRows - 2 * volumeSteps) - volumeSteps + ty;
    const int west = tx - (tx > 0 && x > 0), east = tx + (tx < tileWidth - 1 && x < n - 1);
    const int north = ty - (ty > 0 && y > 0), south = ty + (ty < volumeRows - 1 && y < n - 1);
    const bool stores = tx >= volumeSteps && tx < tileWidth - volumeSteps && x < n &&
                        ty >= volumeSteps && ty < volumeRows - volumeSteps && y < n;
    const int here = inside(y, n) * n + inside(x, n);
    float behind[volumeSteps] = {}, own[volumeSteps] = {};
    float loaded[] = {u[here], u[n * n + here]};
    for (int z = 0; z < n + volumeSteps; ++z) {
        float ahead = loaded[0];
        loaded[0] = loaded[1];
        loaded[1] = u[inside(z + 2, n) * n * n + here];
        UNROLLED
        for (int step = 0; step < volumeSteps; ++step) planes[z % 2][step][ty][tx] = own[step];
        __syncthreads();
        UNROLLED
        for (int step = 0; step < volumeSteps; ++step) {
            const auto& plane = planes[z % 2][step];
            const int level = z - 1 - step;
            const float value = 0.4F * own[step] +
                                0.1F * (plane[ty][west] + plane[ty][east] + plane[north][tx] +
                                        plane[south][tx] + (level > 0 ? behind[step] : own[step]) +
                                        (level < n - 1 ? ahead : own[step]));
            behind[step] = own[step];
            own[step] = ahead;
            ahead = value;
        }
        if (stores && z >= volumeSteps) next[(z - volumeSteps) * n * n + here] = ahead;
    }
}

inline void takeStepsInVolume(int count, int n, float* u, float* spare) {
    const dim3 grid((n - 1) / (tileWidth - 2 * volumeSteps) + 1,
                    (n - 1) / (volumeRows - 2 * volumeSteps) + 1);
    for (int done = 0; done < count; done += volumeSteps, std::swap(u, spare))
        heatInVolume<<<grid, dim3(tileWidth, volumeRows)>>>(n, u, spare);
}

/// The threads of a row keep it in their registers, through two reductions.
template <int width, bool isSoftmax>
__global__ void rowKernel(const float4* __restrict__ a, float4* __restrict__ b) {
    constexpr int threads = width <= 64 ? 16 : width <= 1024 ? 64 : width / 16;
    constexpr int quads = (width / 4 - 1) / threads + 1;
    __shared__ float ofWarps[2][32];
    const int lane = threadIdx.x % threads;
    const size_t start =
        (size_t{blockIdx.x} * (blockDim.x / threads) + threadIdx.x / threads) * (width / 4) + lane;
    float4 own[quads];
    const auto forEach = [&](auto visit) {
        UNROLLED
        for (int quad = 0; quad < quads; ++quad)
            if (lane + quad * threads < width / 4) visit(own[quad], start + quad * threads);
    };
    const auto forEachValue = [&](auto visit) {
        forEach([&](float4& v, size_t) { visit(v.x), visit(v.y), visit(v.z), visit(v.w); });
    };
    const auto ofRow = [&](int turn, float value, auto join) {
        for (int apart = min(threads, 32) / 2; apart > 0; apart /= 2)
            value = join(value, __shfl_xor_sync(~0U, value, apart));
        if (threads <= 32) return value;
        ofWarps[turn][threadIdx.x / 32] = value;
        __syncthreads();
        const float* warps = &ofWarps[turn][(threadIdx.x - lane) / 32];
        value = warps[0];
        for (int warp = 1; warp < threads / 32; ++warp) value = join(value, warps[warp]);
        return value;
    };
    const auto add = [](float x, float y) { return x + y; };
    const auto first = [](float x, float y) { return isSoftmax ? fmaxf(x, y) : x + y; };
    forEach([&](float4& v, size_t at) { v = a[at]; });
    float centre = isSoftmax ? -INFINITY : 0;
    forEachValue([&](float v) { centre = first(centre, v); });
    centre = ofRow(0, centre, first) / (isSoftmax ? 1 : width);
    float total = 0;
    forEachValue([&](float& v) {
        v = isSoftmax ? expf(v - centre) : v - centre, total += isSoftmax ? v : v * v;
    });
    total = ofRow(1, total, add);
    const float scale = 1 / (isSoftmax ? total : sqrtf(total / width + 1e-5F));
    forEachValue([&](float& v) { v *= scale; });
    forEach([&](float4& v, size_t at) { b[at] = v; });
}

/// `rows` is a multiple of 8.
template <int width, bool isSoftmax> void normaliseRows(int rows, const float* a, float* b) {
    constexpr int rowsInBlock = width <= 64 ? 8 : width <= 1024 ? 4 : 1;
    constexpr int threads = width <= 64 ? 128 : width <= 1024 ? 256 : width / 16;
    rowKernel<width, isSoftmax><<<rows / rowsInBlock, threads>>>(reinterpret_cast<const float4*>(a),
                                                                 reinterpret_cast<float4*>(b));
}

constexpr int rowsOfSweep = 16;

/// No change is negative, so they have the order of their bits.
static __global__ void sweepAndTest(int n, const float* __restrict__ u, float* __restrict__ next,
                                    int* change) {
    const int x = blockIdx.x * 256 + threadIdx.x;
    float largest = 0;
    UNROLLED
    for (int row = 0; row < rowsOfSweep; ++row) {
        const int y = blockIdx.y * rowsOfSweep + row, here = y * n + x;
        const float mean = 0.25F * (u[here - (x > 0)] + u[here + (x < n - 1)] +
                                    u[here - n * (y > 0)] + u[here + n * (y < n - 1)]);
        const float value = x == 0 || y == 0 || x == n - 1 || y == n - 1 ? u[here] : mean;
        largest = fmaxf(largest, fabsf(value - u[here]));
        next[here] = value;
    }
    const int bits = __reduce_max_sync(~0U, __float_as_int(largest));
    if (threadIdx.x % 32 == 0 && bits > *change) atomicMax(change, bits);
}

inline void jacobi(int n, const float* u, float* next, float* change) {
    cudaMemsetAsync(change, 0, sizeof *change);
    sweepAndTest<<<dim3(n / 256, n / rowsOfSweep), 256>>>(n, u, next,
                                                          reinterpret_cast<int*>(change));
}

static __global__ void addMoments(int quads, const float4* __restrict__ a, float* sum,
                                  float* squares) {
    float2 own{};
#pragma unroll 4
    for (int index = blockIdx.x * 256 + threadIdx.x; index < quads; index += gridDim.x * 256) {
        const float4 v = a[index];
        own.x += v.x + v.y + v.z + v.w;
        own.y += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
    }
    for (int apart = 16; apart > 0; apart /= 2)
        own.x += __shfl_xor_sync(~0U, own.x, apart), own.y += __shfl_xor_sync(~0U, own.y, apart);
    if (threadIdx.x % 32 == 0) atomicAdd(sum, own.x), atomicAdd(squares, own.y);
}

inline void moments(int count, const float* a, float* sum, float* squares) {
    cudaMemsetAsync(sum, 0, sizeof *sum);
    cudaMemsetAsync(squares, 0, sizeof *squares);
    addMoments<<<1024, 256>>>(count / 4, reinterpret_cast<const float4*>(a), sum, squares);
}

} // namespace bench::fused

#define ON_GPU(...) [=] { __VA_ARGS__; }
#else
#define ON_GPU(...) nullptr
#endif
