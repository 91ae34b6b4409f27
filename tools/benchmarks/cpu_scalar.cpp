// Our kernels as plain C++ loops, and the two loops that OpenMP alone brings to full speed.
#include "cpu_peers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace {

template <typename T = float> const T* input(const Job* job, int number) {
    return static_cast<const T*>(job->inputs[number]);
}

template <typename At> float line(const Job* job, int first, int end, At at) {
    for (int i = first; i < end; ++i) static_cast<decltype(at(0))*>(job->output)[i] = at(i);
    return 0;
}

template <typename At> float plane(const Job* job, int first, int end, At at) {
    const int width = job->width;
    auto* output = static_cast<decltype(at(0, 0))*>(job->output);
    for (int y = first; y < end; ++y)
        for (int x = 0; x < width; ++x) output[y * width + x] = at(y, x);
    return 0;
}

template <typename T> auto clamping(const Job* job) {
    return [a = input<T>(job, 0), width = job->width, height = job->height](int y, int x) {
        return a[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
    };
}

float normalDistribution(float x) {
    const float size = std::abs(x);
    const float k = 1.0F / (1.0F + 0.2316419F * size);
    const float series =
        k * (0.31938153F +
             k * (-0.356563782F + k * (1.781477937F + k * (-1.821255978F + k * 1.330274429F))));
    const float tail = 0.39894228F * std::exp(-0.5F * size * size) * series;
    return x > 0 ? 1 - tail : tail;
}

} // namespace

#if defined(__x86_64__)
#define WIDEST __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST
#endif

WIDEST float openMpSaxpy(const Job* job, int first, int end) {
    const float* x = input(job, 0);
    const float* y = input(job, 1);
    auto* result = static_cast<float*>(job->output);
#pragma omp simd
    for (int i = first; i < end; ++i) result[i] = SAXPY_FACTOR * x[i] + y[i];
    return 0;
}

WIDEST float openMpSum(const Job* job, int first, int end) {
    const float* values = input(job, 0);
    const int stop = end * job->width;
    float total = 0;
#pragma omp simd reduction(+ : total) simdlen(64)
    for (int i = first * job->width; i < stop; ++i) total += values[i];
    return total;
}

float scalarSaxpy(const Job* job, int first, int end) {
    return line(job, first, end,
                [&](int i) { return SAXPY_FACTOR * input(job, 0)[i] + input(job, 1)[i]; });
}

float scalarSum(const Job* job, int first, int end) {
    float total = 0;
    for (int i = first * job->width; i < end * job->width; ++i) total += input(job, 0)[i];
    return total;
}

float scalarMandelbrot(const Job* job, int first, int end) {
    return plane(job, first, end, [step = 3.0F / job->width](int row, int column) {
        const float cx = -2 + column * step;
        const float cy = -1.5F + row * step;
        int i = 0;
        for (float x = cx, y = cy; i < MANDELBROT_LIMIT && x * x + y * y <= 4; ++i) {
            const float nextX = x * x - y * y + cx;
            y = 2 * x * y + cy;
            x = nextX;
        }
        return i;
    });
}

float scalarBlackScholes(const Job* job, int first, int end) {
    return line(job, first, end, [&](int i) {
        const float price = input(job, 0)[i];
        const float strike = input(job, 1)[i];
        const float years = input(job, 2)[i];
        const float spread = VOLATILITY * std::sqrt(years);
        const float d1 =
            (std::log(price / strike) + (INTEREST_RATE + 0.5F * VOLATILITY * VOLATILITY) * years) /
            spread;
        return price * normalDistribution(d1) -
               strike * std::exp(-INTEREST_RATE * years) * normalDistribution(d1 - spread);
    });
}

float scalarStencil(const Job* job, int first, int end) {
    return plane(job, first, end, [a = clamping<float>(job)](int y, int x) {
        return 0.2F * (a(y, x) + a(y, x - 1) + a(y, x + 1) + a(y - 1, x) + a(y + 1, x));
    });
}

float scalarByteBlur(const Job* job, int first, int end) {
    return plane(job, first, end, [a = clamping<uint8_t>(job)](int y, int x) {
        int total = 0;
        for (int dy = -1; dy <= 1; ++dy)
            for (int dx = -1; dx <= 1; ++dx) total += a(y + dy, x + dx);
        return static_cast<uint8_t>(total / 9);
    });
}

float scalarTranspose(const Job* job, int first, int end) {
    return plane(job, first, end, [&](int y, int x) { return input(job, 0)[x * job->height + y]; });
}

float scalarProduct(const Job* job, int first, int end) {
    return plane(job, first, end, [&, width = job->width](int y, int x) {
        float total = 0;
        for (int k = 0; k < width; ++k)
            total += input(job, 0)[y * width + k] * input(job, 1)[k * width + x];
        return total;
    });
}

float scalarNBody(const Job* job, int first, int end) {
    return line(job, first, end, [&, bodies = input<std::array<float, 4>>(job, 0)](int i) {
        std::array<float, 3> pull{};
        for (int other = 0; other < job->width; ++other) {
            const float x = bodies[other][0] - bodies[i][0];
            const float y = bodies[other][1] - bodies[i][1];
            const float z = bodies[other][2] - bodies[i][2];
            const float inverse = 1 / std::sqrt(x * x + y * y + z * z + SOFTENING);
            const float strength = bodies[other][3] * inverse * inverse * inverse;
            pull = {pull[0] + x * strength, pull[1] + y * strength, pull[2] + z * strength};
        }
        return pull;
    });
}

float scalarSparseProduct(const Job* job, int first, int end) {
    return line(job, first, end, [&](int row) {
        float total = 0;
        for (int entry = input<int>(job, 0)[row]; entry < input<int>(job, 0)[row + 1]; ++entry)
            total += input(job, 2)[entry] * input(job, 3)[input<int>(job, 1)[entry]];
        return total;
    });
}

float scalarHash(const Job* job, int first, int end) {
    return line(job, first, end, [&](int i) {
        uint32_t bits = input<uint32_t>(job, 0)[i];
        for (int turn = 0; turn < HASH_ROUNDS; ++turn) {
            bits = (bits ^ bits >> 16) * 0x7feb352dU;
            bits = (bits ^ bits >> 15) * 0x846ca68bU;
        }
        return bits;
    });
}
