// Our kernels as a CUDA programmer would first write them: one output a thread.
#include "gpu_peers.h"

namespace peer {
namespace {

template <typename T> using In = const T* __restrict__;

template <typename T> __device__ T clamped(In<T> a, int y, int x, int width, int height) {
    return a[size_t(min(max(y, 0), height - 1)) * width + min(max(x, 0), width - 1)];
}

template <typename T, typename At>
__global__ void overPlane(T* __restrict__ out, int width, int height, At at) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) out[size_t(y) * width + x] = at(y, x);
}

template <typename T, typename At>
__global__ void overLine(T* __restrict__ out, size_t count, At at) {
    const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count) out[i] = at(i);
}

template <typename T, typename At> void plane(const Job& job, At at) {
    overPlane<<<dim3((job.width + 31) / 32, (job.height + 7) / 8), dim3(32, 8)>>>(
        static_cast<T*>(job.output), job.width, job.height, at);
    checkLaunch();
}

template <typename T, typename At> void line(const Job& job, At at) {
    const size_t count = size_t(job.width) * job.height;
    overLine<<<(count + 255) / 256, 256>>>(static_cast<T*>(job.output), count, at);
    checkLaunch();
}

template <typename T = float> __device__ const T* in(const Job& job, int input) {
    return static_cast<const T*>(job.inputs[input]);
}

__device__ float normalDistribution(float x) {
    const float size = fabsf(x);
    const float k = 1.0f / (1.0f + 0.2316419f * size);
    const float series =
        k * (0.31938153f +
             k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    const float tail = 0.39894228f * expf(-0.5f * size * size) * series;
    return x > 0.0f ? 1.0f - tail : tail;
}

template <typename Total, typename T> __device__ Total sumAround(const Job& job, int y, int x) {
    Total total = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            total += clamped(in<T>(job, 0), y + dy, x + dx, job.width, job.height);
    return total;
}

template <bool fuses> __device__ float rowTimesColumn(const Job& job, int y, int x) {
    float total = 0;
    for (int k = 0; k < job.width; k++) {
        const float a = in(job, 0)[y * job.width + k], b = in(job, 1)[k * job.width + x];
        total = fuses ? fmaf(a, b, total) : total + a * b;
    }
    return total;
}

} // namespace

void plainSaxpy(const Job& job) {
    line<float>(job,
                [=] __device__(size_t i) { return SAXPY_FACTOR * in(job, 0)[i] + in(job, 1)[i]; });
}

void plainStencil(const Job& job) {
    plane<float>(job, [=] __device__(int y, int x) {
        const auto a = [&](int row, int column) {
            return clamped(in(job, 0), row, column, job.width, job.height);
        };
        return 0.2f * (a(y, x) + a(y, x - 1) + a(y, x + 1) + a(y - 1, x) + a(y + 1, x));
    });
}

void plainBlur(const Job& job) {
    plane<float>(job, [=] __device__(int y, int x) {
        return sumAround<float, float>(job, y, x) * (1.0f / 9);
    });
}

void plainByteBlur(const Job& job) {
    plane<unsigned char>(
        job, [=] __device__(int y, int x) { return sumAround<int, unsigned char>(job, y, x) / 9; });
}

void plainTranspose(const Job& job) {
    plane<float>(job,
                 [=] __device__(int y, int x) { return in(job, 0)[size_t(x) * job.height + y]; });
}

void plainProduct(const Job& job, bool fuses) {
    if (fuses)
        plane<float>(job, [=] __device__(int y, int x) { return rowTimesColumn<true>(job, y, x); });
    else
        plane<float>(job,
                     [=] __device__(int y, int x) { return rowTimesColumn<false>(job, y, x); });
}

void plainMandelbrot(const Job& job) {
    plane<int>(job,
               [step = 3.0f / job.width, limit = MANDELBROT_LIMIT] __device__(int row, int column) {
                   const float cx = -2 + column * step, cy = -1.5f + row * step;
                   float x = cx, y = cy;
                   int i;
                   for (i = 0; i < limit; i++) {
                       if (x * x + y * y > 4.0f) break;
                       const float nextX = x * x - y * y + cx;
                       y = 2.0f * x * y + cy;
                       x = nextX;
                   }
                   return i;
               });
}

void plainBlackScholes(const Job& job) {
    line<float>(job, [=, rate = INTEREST_RATE, volatility = VOLATILITY] __device__(size_t i) {
        const float price = in(job, 0)[i], strike = in(job, 1)[i], years = in(job, 2)[i];
        const float spread = volatility * sqrtf(years);
        const float d1 =
            (logf(price / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
        return price * normalDistribution(d1) -
               strike * expf(-rate * years) * normalDistribution(d1 - spread);
    });
}

void plainNBody(const Job& job) {
    line<float3>(job, [=] __device__(size_t i) {
        const float4 own = in<float4>(job, 0)[i];
        float3 pull{0, 0, 0};
        for (int other = 0; other < job.width; other++) {
            const float4 body = in<float4>(job, 0)[other];
            const float x = body.x - own.x, y = body.y - own.y, z = body.z - own.z;
            const float inverse = 1.0f / sqrtf(x * x + y * y + z * z + SOFTENING);
            const float strength = body.w * inverse * inverse * inverse;
            pull = {pull.x + x * strength, pull.y + y * strength, pull.z + z * strength};
        }
        return pull;
    });
}

void plainSparseProduct(const Job& job) {
    line<float>(job, [=] __device__(size_t row) {
        float total = 0;
        for (int entry = in<int>(job, 0)[row]; entry < in<int>(job, 0)[row + 1]; entry++)
            total += in(job, 2)[entry] * in(job, 3)[in<int>(job, 1)[entry]];
        return total;
    });
}

} // namespace peer
