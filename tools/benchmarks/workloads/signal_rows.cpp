#include "signals.h"
#include "workloads/trial.h"

namespace bench {
namespace peer {

PEER void filter(At at, int taps, IN(float) signal, IN(float) weights, OUT(float) result) {
    float sum = 0;
    for (int k = 0; k < taps; ++k)
        if (at.x - k >= 0) sum += weights[k] * signal[at.x - k];
    result[at.x] = sum;
}

constexpr int filteredAtOnce = 1024;

inline void filterStretch(At at, int taps, IN(float) signal, IN(float) weights, OUT(float) result) {
    const int first = at.y * filteredAtOnce;
    std::fill_n(&result[first], filteredAtOnce, 0.0F);
    for (int k = 0; k < taps; ++k)
        for (int i = most(first, k); i < first + filteredAtOnce; ++i)
            result[i] += weights[k] * signal[i - k];
}

PEER void product(At at, int n, IN(float) a, IN(float) b, OUT(float) c) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[at.y * n + k] * b[k * n + at.x];
    c[at.y * n + at.x] = sum;
}

inline void productRow(At at, int n, IN(float) a, IN(float) b, OUT(float) c) {
    std::fill_n(&c[at.y * n], n, 0.0F);
    for (int k = 0; k < n; ++k)
        for (int x = 0; x < n; ++x) c[at.y * n + x] += a[at.y * n + k] * b[k * n + x];
}

PEER void transform(At at, IN(float) matrices, IN(float) points, OUT(float) moved) {
    const float* row = &matrices[9 * at.y + 3 * at.x];
    const float* point = &points[3 * at.y];
    moved[3 * at.y + at.x] = row[0] * point[0] + row[1] * point[1] + row[2] * point[2];
}

PEER void backProject(At at, int n, int angles, int bins, IN(float) cosines, IN(float) sines,
                      IN(float) sinogram, OUT(float) image) {
    const float x = static_cast<float>(at.x) - static_cast<float>(bins) / 3;
    const float y = static_cast<float>(at.y) - static_cast<float>(bins) / 3;
    const int middle = bins / 2;
    float sum = 0;
    for (int angle = 0; angle < angles; ++angle) {
        const float place = x * cosines[angle] + y * sines[angle] + static_cast<float>(middle);
        const int bin = static_cast<int>(place);
        if (bin < 0 || bin >= bins - 1) continue;
        const float* pair = &sinogram[angle * bins + bin];
        sum += pair[0] + (place - static_cast<float>(bin)) * (pair[1] - pair[0]);
    }
    image[at.y * n + at.x] = sum;
}

} // namespace peer

namespace {

std::vector<Contender> filter(Trial& trial) {
    const int n = Trial::size(1 << 24, 1 << 21);
    const int taps = 101;
    const auto signal = trial.random<float>(brook::Shape(n));
    const auto weights = trial.random<float>(brook::Shape(taps));
    const auto result = trial.zeros<float>(brook::Shape(n));
    const peer::At end =
        peer::isOnGpu ? peer::At{n} : peer::At{peer::filteredAtOnce, n / peer::filteredAtOnce};
    return trial.between<float>(
        [=] { signals::filter(taps, signal.ours, weights.ours, result.ours); },
        [=] {
            peer::forEachInRows<peer::filter, peer::filterStretch>(end, taps, signal.theirs,
                                                                   weights.theirs, result.theirs);
        },
        result);
}

std::vector<Contender> guardedProduct(Trial& trial) {
    const int n = Trial::size(2000, 600);
    const auto a = trial.random<float>({n, n});
    const auto b = trial.random<float>({n, n});
    const auto c = trial.zeros<float>({n, n});
    return trial.between<float>([=] { signals::product(n, a.ours, b.ours, c.ours); },
                                [=] {
                                    peer::forEachInRows<peer::product, peer::productRow>(
                                        {n, n}, n, a.theirs, b.theirs, c.theirs);
                                },
                                c);
}

std::vector<Contender> transforms(Trial& trial) {
    const int n = 1000000; // More rows would not fit the plain peer's grid.
    const auto matrices = trial.random<float>({n, 9});
    const auto points = trial.random<float>({n, 3});
    const auto moved = trial.zeros<float>({n, 3});
    return trial.between<float>([=] { signals::transform(matrices.ours, points.ours, moved.ours); },
                                [=] {
                                    peer::forEach<peer::transform>({3, n}, matrices.theirs,
                                                                   points.theirs, moved.theirs);
                                },
                                moved);
}

std::vector<Contender> backProjection(Trial& trial) {
    const int n = Trial::size(2048, 400);
    const int angles = 180;
    const int bins = 3 * n / 2;
    const auto radians = [](size_t angle) { return static_cast<double>(angle) * M_PI / angles; };
    const auto cosines = trial.made<float>(brook::Shape(angles),
                                           [&](size_t angle) { return std::cos(radians(angle)); });
    const auto sines = trial.made<float>(brook::Shape(angles),
                                         [&](size_t angle) { return std::sin(radians(angle)); });
    const auto sinogram = trial.random<float>({angles, bins});
    const auto image = trial.zeros<float>({n, n});
    return trial.between<float>(
        [=] {
            signals::backProject(angles, bins, cosines.ours, sines.ours, sinogram.ours, image.ours);
        },
        [=] {
            peer::forEach<peer::backProject>({n, n}, n, angles, bins, cosines.theirs, sines.theirs,
                                             sinogram.theirs, image.theirs);
        },
        image);
}

} // namespace

std::vector<Workload> signalWorkloads() {
    return {{"FIR filter, 101 taps", filter},
            {"product behind a test of bounds", guardedProduct},
            {"a 3x3 matrix for each point", transforms},
            {"back-projection", backProjection}};
}

} // namespace bench
