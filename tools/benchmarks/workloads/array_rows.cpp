#include "arrays.h"
#include "workloads/fused_cuda.h"
#include "workloads/trial.h"
#include "workloads/tuned_cuda.h"

#include <brook/core/half.h>

#include <cstring>

namespace bench {
namespace peer {

constexpr int channels = 64;
constexpr int side = 56;

/// `at.z` numbers both the image and the filter.
PEER void convolve(At at, int channelCount, int n, IN(float) input, IN(float) weights,
                   OUT(float) output) {
    const int image = at.z / channelCount;
    const int filter = at.z % channelCount;
    float total = 0;
    for (int c = 0; c < channelCount; ++c)
        for (int r = 0; r < 3; ++r)
            for (int s = 0; s < 3; ++s) {
                const int y = at.y + r - 1;
                const int x = at.x + s - 1;
                if (y >= 0 && y < n && x >= 0 && x < n)
                    total += input[((image * channelCount + c) * n + y) * n + x] *
                             weights[((filter * channelCount + c) * 3 + r) * 3 + s];
            }
    output[(at.z * n + at.y) * n + at.x] = total;
}

inline void convolveRow(At at, int channelCount, int n, IN(float) input, IN(float) weights,
                        OUT(float) output) {
    const int image = at.z / channelCount;
    const int filter = at.z % channelCount;
    float* totals = &output[(at.z * n + at.y) * n];
    std::fill_n(totals, n, 0.0F);
    for (int c = 0; c < channelCount; ++c)
        for (int r = at.y == 0; r < (at.y == n - 1 ? 2 : 3); ++r) {
            const float* line = &input[((image * channelCount + c) * n + at.y + r - 1) * n];
            const float* w = &weights[((filter * channelCount + c) * 3 + r) * 3];
            totals[0] = totals[0] + line[0] * w[1] + line[1] * w[2];
            for (int x = 1; x < n - 1; ++x)
                totals[x] = totals[x] + line[x - 1] * w[0] + line[x] * w[1] + line[x + 1] * w[2];
            totals[n - 1] = totals[n - 1] + line[n - 2] * w[0] + line[n - 1] * w[1];
        }
}

template <bool isAlongX, bool isNearEdge>
PEER void sobel(At at, int n, IN(float) image, OUT(float) slope) {
    const auto near = [&](int across, int along) {
        return image[inside<isNearEdge>(at.y + (isAlongX ? across : along), n) * n +
                     inside<isNearEdge>(at.x + (isAlongX ? along : across), n)];
    };
    slope[at.y * n + at.x] =
        (near(-1, 1) - near(-1, -1) + 2 * (near(0, 1) - near(0, -1)) + near(1, 1) - near(1, -1)) *
        0.125F;
}

PEER void multiply(At at, IN(float) a, IN(float) b, OUT(float) product) {
    product[at.x] = a[at.x] * b[at.x];
}

template <bool isNearEdge> PEER void boxSum(At at, int n, IN(float) image, OUT(float) sum) {
    float total = 0;
    UNROLLED
    for (int near = 0; near < 9; ++near)
        total += image[inside<isNearEdge>(at.y + near / 3 - 1, n) * n +
                       inside<isNearEdge>(at.x + near % 3 - 1, n)];
    sum[at.y * n + at.x] = total;
}

PEER void respond(At at, IN(float) xx, IN(float) yy, IN(float) xy, OUT(float) response) {
    const float trace = xx[at.x] + yy[at.x];
    response[at.x] = xx[at.x] * yy[at.x] - xy[at.x] * xy[at.x] - 0.04F * trace * trace;
}

PEER float widened(uint16_t bits) {
    float value = 0;
#ifdef __CUDA_ARCH__
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
#elif !defined(__CUDACC__)
    value = __builtin_bit_cast(_Float16, bits);
#endif
    return value;
}

PEER void multiplyHalves(At at, int n, IN(uint16_t) a, IN(uint16_t) b, OUT(float) c) {
    float total = 0;
    for (int k = 0; k < n; ++k) total += widened(a[at.y * n + k]) * widened(b[k * n + at.x]);
    c[at.y * n + at.x] = total;
}

/// GCC 12 does not vectorise the conversion itself. The data has no infinity or NaN.
inline void multiplyHalvesInRow(At at, int n, IN(uint16_t) a, IN(uint16_t) b, OUT(float) c) {
    float* totals = &c[at.y * n];
    std::fill_n(totals, n, 0.0F);
    for (int k = 0; k < n; ++k) {
        const float factor = widened(a[at.y * n + k]);
        for (int x = 0; x < n; ++x) {
            const uint32_t bits = b[k * n + x];
            const uint32_t moved = (bits & 0x8000) << 16 | (bits & 0x7fff) << 13;
            float small = 0;
            std::memcpy(&small, &moved, sizeof small);
            totals[x] += factor * (small * 0x1p112F);
        }
    }
}

PEER void assign(At at, IN(float) points, IN(float) centres, int count, int dimensions,
                 OUT(int) labels) {
    float best = INFINITY;
    int label = 0;
    for (int k = 0; k < count; ++k) {
        float squared = 0;
        for (int d = 0; d < dimensions; ++d) {
            const float difference = points[at.x * dimensions + d] - centres[k * dimensions + d];
            squared += difference * difference;
        }
        label = squared < best ? k : label;
        best = least(best, squared);
    }
    labels[at.x] = label;
}

/// A GPU's thread takes one coordinate, and a CPU's a whole point.
PEER void addPoint(At at, float* sums, int width, IN(float) points, IN(int) labels) {
    const int first = isOnGpu ? at.x : at.x * width;
    float* sum = &sums[labels[first / width] * width + first % width];
    for (int d = 0; d < (isOnGpu ? 1 : width); ++d) addToOwn(&sum[d], points[first + d]);
}
PEER void countPoint(At at, int* members, IN(int) labels) { addToOwn(&members[labels[at.x]], 1); }

PEER void average(At at, int dimensions, IN(float) sums, IN(int) members, OUT(float) centres) {
    centres[at.x] = sums[at.x] / static_cast<float>(most(members[at.x / dimensions], 1));
}

PEER float elementAt(At at, int width, IN(float) x) { return x[at.y * width + at.x]; }
PEER float powerAt(At at, int width, IN(float) x, IN(float) highest) {
    return expf(x[at.y * width + at.x] - highest[at.y]);
}
PEER void divide(At at, int width, IN(float) x, IN(float) highest, IN(float) sum, OUT(float) y) {
    y[at.y * width + at.x] = powerAt(at, width, x, highest) / sum[at.y];
}

} // namespace peer

namespace {

std::vector<Contender> convolution(Trial& trial) {
    using peer::channels, peer::side;
    const int batch = Trial::size(32, 2);
    const auto input = trial.random<float>({batch, channels, side, side}, -1, 1);
    const auto weights = trial.random<float>({channels, channels, 3, 3}, -1, 1);
    const auto output = trial.zeros<float>({batch, channels, side, side});
    return trial.between<float>(
        [=] { conv2d::conv3x3(input.ours, weights.ours, channels, side, side, output.ours); },
        [=] {
            peer::forEachInRows<peer::convolve, peer::convolveRow>({side, side, batch * channels},
                                                                   channels, side, input.theirs,
                                                                   weights.theirs, output.theirs);
        },
        output);
}

std::vector<Contender> corners(Trial& trial) {
    const int n = Trial::size(8192, 2048);
    const auto image = trial.random<float>({n, n});
    const auto response = trial.zeros<float>({n, n});
    std::vector<float*> spare(8);
    for (float*& each : spare) each = trial.zeros<float>({n, n}).theirs;
    const auto ours = [=] {
        const auto fresh = [&] { return brook::Stream<float>(brook::Shape(n, n)); };
        const auto sumOfProducts = [&](const auto& a, const auto& b) {
            const brook::Stream<float> product = fresh();
            brook::Stream<float> sum = fresh();
            harris::multiply(a, b, product);
            harris::boxSum(product, sum);
            return sum;
        };
        const brook::Stream<float> gx = fresh();
        const brook::Stream<float> gy = fresh();
        harris::sobelX(image.ours, gx);
        harris::sobelY(image.ours, gy);
        harris::response(sumOfProducts(gx, gx), sumOfProducts(gy, gy), sumOfProducts(gx, gy),
                         response.ours);
    };
    const auto theirs = [=] {
        peer::forEachInStencil<peer::sobel<true, true>, peer::sobel<true, false>>(
            {n, n}, n, image.theirs, spare[0]);
        peer::forEachInStencil<peer::sobel<false, true>, peer::sobel<false, false>>(
            {n, n}, n, image.theirs, spare[1]);
        for (int index = 0; index < 3; ++index) {
            peer::forEach<peer::multiply>({n * n}, spare[index == 1], spare[index > 0],
                                          spare[2 + index]);
            peer::forEachInStencil<peer::boxSum<true>, peer::boxSum<false>>(
                {n, n}, n, spare[2 + index], spare[5 + index]);
        }
        peer::forEach<peer::respond>({n * n}, spare[5], spare[6], spare[7], response.theirs);
    };
    std::vector<Contender> all = trial.between<float>(ours, theirs, response, 1e-6);
    trial.addFusedByHand(
        all, ON_GPU(fused::inTiles(fused::Harris{}, n, {{image.theirs}}, {{response.theirs}})),
        response, 1e-6);
    return all;
}

std::vector<Contender> halfProduct(Trial& trial) {
    const int n = Trial::size(4096, 512);
    const auto a = trial.random<half>({n, n}, -1, 1);
    const auto b = trial.random<half>({n, n}, -1, 1);
    const auto c = trial.zeros<float>({n, n});
    return trial.between<float>(
        [=] { hgemm::halfProduct(a.ours, b.ours, n, c.ours); },
        [=] {
            peer::forEachInRows<peer::multiplyHalves, peer::multiplyHalvesInRow>(
                {n, n}, n, reinterpret_cast<uint16_t*>(a.theirs),
                reinterpret_cast<uint16_t*>(b.theirs), c.theirs);
        },
        c);
}

using peer::centreCount, peer::dimensions;

std::vector<Contender> assignment(Trial& trial) {
    const int n = Trial::size(1 << 22, 1 << 17);
    const auto points = trial.random<float>({n, dimensions}, -1, 1);
    const auto centres = trial.random<float>({centreCount, dimensions}, -1, 1);
    const auto labels = trial.zeros<int>(brook::Shape(n));
    std::vector<Contender> all = trial.between<int>(
        [=] { kmeans::assign(points.ours, centres.ours, centreCount, dimensions, labels.ours); },
        [=] {
            peer::forEach<peer::assign>({n}, points.theirs, centres.theirs, centreCount, dimensions,
                                        labels.theirs);
        },
        labels);
    peer::addTunedAssignment(all, n, points.theirs, centres.theirs, labels.theirs);
    return all;
}

std::vector<Contender> update(Trial& trial) {
    const int n = Trial::size(1 << 22, 1 << 17);
    const auto points = trial.random<float>({n, dimensions}, -1, 1);
    const auto labels = trial.random<int>(brook::Shape(n), 0, centreCount);
    const auto sums = trial.zeros<float>({centreCount, dimensions});
    const auto members = trial.zeros<int>(brook::Shape(centreCount));
    const auto centres = trial.zeros<float>({centreCount, dimensions});
    std::vector<Contender> all = trial.between<float>(
        [=] {
            const brook::Stream<float> freshSums(sums.ours.shape());
            const brook::Stream<int> freshMembers(members.ours.shape());
            kmeans::accumulate(points.ours, labels.ours, freshSums, freshMembers);
            kmeans::average(freshSums, freshMembers, centres.ours);
        },
        [=] {
            trial.clearTheirs(sums);
            trial.clearTheirs(members);
            peer::accumulate<peer::addPoint>(peer::isOnGpu ? n * dimensions : n, sums.theirs,
                                             centreCount * dimensions, dimensions, points.theirs,
                                             labels.theirs);
            peer::accumulate<peer::countPoint>(n, members.theirs, centreCount, labels.theirs);
            peer::forEach<peer::average>({centreCount * dimensions}, dimensions, sums.theirs,
                                         members.theirs, centres.theirs);
        },
        centres, 1e-5);
    peer::addTunedUpdate(all, n, points.theirs, labels.theirs, sums.theirs, members.theirs);
    return all;
}

template <int width, bool isBesideCopy> std::vector<Contender> softmaxOfRows(Trial& trial) {
    // More rows would not fit the plain peer's grid.
    const int rows = std::min(Trial::size(1 << 27, 1 << 23) / width, 8 * 65535);
    const auto x = trial.random<float>({rows, width}, -8, 8);
    const auto highest = trial.zeros<float>({rows, 1});
    const auto sum = trial.zeros<float>({rows, 1});
    const auto y = trial.zeros<float>({rows, width});
    std::vector<Contender> all = trial.between<float>(
        [=] {
            softmax::rowMax(x.ours, highest.ours);
            softmax::sumExp(x.ours, highest.ours, sum.ours);
            softmax::divide(x.ours, highest.ours, sum.ours, y.ours);
        },
        [=] {
            peer::reduceRows<peer::elementAt, true>({width, rows}, highest.theirs, width, x.theirs);
            peer::reduceRows<peer::powerAt, false>({width, rows}, sum.theirs, width, x.theirs,
                                                   highest.theirs);
            peer::forEach<peer::divide>({width, rows}, width, x.theirs, highest.theirs, sum.theirs,
                                        y.theirs);
        },
        y, 1e-6);
    trial.addFusedByHand(all, ON_GPU(fused::normaliseRows<width, true>(rows, x.theirs, y.theirs)),
                         y, 1e-6);
    if (isBesideCopy) all.insert(all.begin() + 1, trial.copiesOf(y, 1));
    return all;
}

} // namespace

std::vector<Workload> arrayWorkloads() {
    return {{"3x3 convolution, 64 channels", convolution},
            {"Harris corners", corners},
            {"product of halves", halfProduct},
            {"k-means, assign", assignment},
            {"k-means, update", update},
            {"softmax", softmaxOfRows<4096, false>}};
}

std::vector<Workload> softmaxWorkloads() {
    return {{"softmax, rows of 64", softmaxOfRows<64, true>},
            {"softmax, rows of 4096", softmaxOfRows<4096, true>},
            {"softmax, rows of 16384", softmaxOfRows<16384, true>}};
}

} // namespace bench
