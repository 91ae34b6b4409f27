// Programs that gain from fusing stencils or reductions, beside the same calls unfused.
#include "chains.h"
#include "workloads/fused_cuda.h"
#include "workloads/trial.h"

namespace bench {
namespace peer {

template <bool isNearEdge> struct Plane {
    const float* values;
    int n;
    At at;

    PEER float operator()(int dx, int dy) const {
        return values[inside<isNearEdge>(at.y + dy, n) * n + inside<isNearEdge>(at.x + dx, n)];
    }
    PEER float onTorus(int dx, int dy) const {
        return values[wrapped<isNearEdge>(at.y + dy, n) * n + wrapped<isNearEdge>(at.x + dx, n)];
    }
};

template <bool isNearEdge> PEER void heat(At at, int n, IN(float) values, OUT(float) next) {
    const Plane<isNearEdge> u{values, n, at};
    next[at.y * n + at.x] = 0.2F * (u(0, 0) + u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1));
}

template <bool isNearEdge>
PEER void heatInVolume(At at, int n, int depth, IN(float) values, OUT(float) next) {
    const Plane<isNearEdge> u{values + at.z * n * n, n, at};
    const int here = at.y * n + at.x;
    next[at.z * n * n + here] =
        0.4F * u(0, 0) + 0.1F * (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1) +
                                 values[inside<isNearEdge>(at.z - 1, depth) * n * n + here] +
                                 values[inside<isNearEdge>(at.z + 1, depth) * n * n + here]);
}

template <bool isNearEdge>
PEER void magnetic(At at, int n, IN(float) field, OUT(float) hx, OUT(float) hy) {
    const Plane<isNearEdge> ez{field, n, at};
    hx[at.y * n + at.x] -= 0.5F * (ez(0, 1) - ez(0, 0));
    hy[at.y * n + at.x] += 0.5F * (ez(1, 0) - ez(0, 0));
}

template <bool isNearEdge>
PEER void electric(At at, int n, IN(float) alongX, IN(float) alongY, OUT(float) ez) {
    const Plane<isNearEdge> hx{alongX, n, at}, hy{alongY, n, at};
    ez[at.y * n + at.x] += 0.5F * (hy(0, 0) - hy(-1, 0) - hx(0, 0) + hx(0, -1));
}

template <bool isNearEdge> PEER float laplacianOf(const Plane<isNearEdge>& u) {
    return u.onTorus(-1, 0) + u.onTorus(1, 0) + u.onTorus(0, -1) + u.onTorus(0, 1) -
           4 * u.values[u.at.y * u.n + u.at.x];
}

template <bool isNearEdge>
PEER void react(At at, int n, IN(float) u, IN(float) v, OUT(float) nextU, OUT(float) nextV) {
    const int here = at.y * n + at.x;
    const float a = u[here], b = v[here];
    nextU[here] = a + 0.16F * laplacianOf<isNearEdge>({u, n, at}) - a * b * b + 0.045F * (1 - a);
    nextV[here] = b + 0.08F * laplacianOf<isNearEdge>({v, n, at}) + a * b * b - 0.095F * b;
}

PEER void blurAlong(At at, int n, At step, int radius, IN(float) weights, IN(float) a,
                    OUT(float) b) {
    const Plane<true> plane{a, n, at};
    float total = 0;
    for (int d = -radius; d <= radius; ++d)
        total += weights[d + radius] * plane(d * step.x, d * step.y);
    b[at.y * n + at.x] = total;
}
PEER void sharpen(At at, IN(float) a, IN(float) blurred, OUT(float) b) {
    b[at.x] = a[at.x] + 0.7F * (a[at.x] - blurred[at.x]);
}

PEER float binomial(float before, float own, float after) {
    return 0.25F * (before + after) + 0.5F * own;
}
template <bool isAlongX, bool isNearEdge>
PEER void smooth(At at, int n, IN(float) values, OUT(float) b) {
    const Plane<isNearEdge> a{values, n, at};
    b[at.y * n + at.x] =
        binomial(a(-int{isAlongX}, -int{!isAlongX}), a(0, 0), a(isAlongX, !isAlongX));
}
PEER void halve(At at, int n, IN(float) fine, OUT(float) coarse) {
    coarse[at.y * (n / 2) + at.x] = fine[2 * at.y * n + 2 * at.x];
}
PEER void smoothAndHalve(At at, int n, IN(float) fine, OUT(float) coarse) {
    const Plane<true> a{fine, n, {2 * at.x, 2 * at.y}};
    const auto row = [&](int dy) { return binomial(a(-1, dy), a(0, dy), a(1, dy)); };
    coarse[at.y * (n / 2) + at.x] = binomial(row(-1), row(0), row(1));
}

PEER float itself(At at, int width, IN(float) a) { return a[at.y * width + at.x]; }
PEER float shareOfMean(At at, int width, IN(float) a) {
    return a[at.y * width + at.x] / static_cast<float>(width);
}
PEER float squareAt(At at, int width, IN(float) a, IN(float) centre) {
    const float difference = a[at.y * width + at.x] - centre[at.y];
    return difference * difference;
}
PEER void normaliseRow(At at, int width, IN(float) a, IN(float) centre, IN(float) squares,
                       OUT(float) b) {
    b[at.y * width + at.x] = (a[at.y * width + at.x] - centre[at.y]) /
                             std::sqrt(squares[at.y] / static_cast<float>(width) + 1e-5F);
}

} // namespace peer

namespace {

constexpr int pairsOfSteps = 8;

/// Is called with each output. For the unfused calls, it stores that without waiting.
using After = void (*)(const brook::stream&);

/// Compares with `copies` copies of the result on a GPU, and otherwise with the unfused calls.
std::vector<Contender> chained(Trial& trial, const std::function<void(After)>& ours,
                               const std::function<void()>& theirs,
                               const std::function<void()>& byHand, const Both<float>& result,
                               int copies, double tolerance = 0) {
    std::vector<Contender> all =
        trial.between<float>([=] { ours([](const brook::stream&) {}); }, theirs, result, tolerance);
    trial.addFusedByHand(all, byHand, result, tolerance);
    const auto unfused = [=] { ours([](const brook::stream& output) { output.isSync(); }); };
    all.insert(all.begin() + 1, {"unfused", unfused, all[0].wait, true});
    if (peer::isOnGpu && copies > 0) all.insert(all.begin() + 1, trial.copiesOf(result, copies));
    return all;
}

std::vector<Contender> heatInPlane(Trial& trial) {
    const int n = Trial::size(16384, 8192);
    const std::array u{trial.random<float>({n, n}), trial.zeros<float>({n, n})};
    const auto ours = [=](After after) {
        for (int step = 0; step < 2 * pairsOfSteps; ++step) {
            chains::heat(u[step % 2].ours, u[1 - step % 2].ours);
            after(u[1 - step % 2].ours);
        }
    };
    const auto theirs = [=] {
        for (int step = 0; step < 2 * pairsOfSteps; ++step)
            peer::forEachInStencil<peer::heat<true>, peer::heat<false>>(
                {n, n}, n, u[step % 2].theirs, u[1 - step % 2].theirs);
    };
    return chained(trial, ours, theirs,
                   ON_GPU(fused::takeSteps<fused::Heat>(2 * pairsOfSteps, n, {{u[0].theirs}},
                                                        {{u[1].theirs}})),
                   u[0], 2 * pairsOfSteps);
}

std::vector<Contender> heatInVolume(Trial& trial) {
    const int n = 512;
    const int depth = Trial::size(512, 256);
    const std::array u{trial.random<float>({depth, n, n}), trial.zeros<float>({depth, n, n})};
    const auto ours = [=](After after) {
        for (int step = 0; step < 2 * pairsOfSteps; ++step) {
            chains::heatInVolume(u[step % 2].ours, u[1 - step % 2].ours);
            after(u[1 - step % 2].ours);
        }
    };
    const auto theirs = [=] {
        for (int step = 0; step < 2 * pairsOfSteps; ++step)
            peer::forEachInStencil<peer::heatInVolume<true>, peer::heatInVolume<false>>(
                {n, n, depth}, n, depth, u[step % 2].theirs, u[1 - step % 2].theirs);
    };
    return chained(trial, ours, theirs,
                   ON_GPU(fused::takeStepsInVolume(2 * pairsOfSteps, n, u[0].theirs, u[1].theirs)),
                   u[0], 2 * pairsOfSteps);
}

std::vector<Contender> maxwell(Trial& trial) {
    const int n = Trial::size(8192, 6144);
    const auto ez = trial.random<float>({n, n});
    const auto hx = trial.zeros<float>({n, n});
    const auto hy = trial.zeros<float>({n, n});
    const auto ours = [=](After after) {
        for (int step = 0; step < 2 * pairsOfSteps; ++step) {
            chains::magnetic(ez.ours, hx.ours, hy.ours);
            after(hx.ours);
            chains::electric(hx.ours, hy.ours, ez.ours);
            after(ez.ours);
        }
    };
    const auto theirs = [=] {
        for (int step = 0; step < 2 * pairsOfSteps; ++step) {
            peer::forEachInStencil<peer::magnetic<true>, peer::magnetic<false>>(
                {n, n}, n, ez.theirs, hx.theirs, hy.theirs);
            peer::forEachInStencil<peer::electric<true>, peer::electric<false>>(
                {n, n}, n, hx.theirs, hy.theirs, ez.theirs);
        }
    };
    std::array<float*, 3> spare{};
    for (float*& each : spare) each = trial.zeros<float>({peer::isOnGpu ? n : 1, n}).theirs;
    return chained(trial, ours, theirs,
                   ON_GPU(fused::takeSteps<fused::Maxwell>(2 * pairsOfSteps, n,
                                                           {{ez.theirs, hx.theirs, hy.theirs}},
                                                           {{spare[0], spare[1], spare[2]}})),
                   ez, 3 * 2 * pairsOfSteps);
}

std::vector<Contender> reaction(Trial& trial) {
    const int n = Trial::size(8192, 6144);
    const std::array u{trial.random<float>({n, n}, 0.4F, 0.6F), trial.zeros<float>({n, n})};
    const std::array v{trial.random<float>({n, n}, 0.2F, 0.3F), trial.zeros<float>({n, n})};
    const auto ours = [=](After after) {
        for (int from = 0; from < 2 * pairsOfSteps; ++from) {
            const int to = 1 - from % 2;
            chains::react(n, u[from % 2].ours, v[from % 2].ours, u[to].ours, v[to].ours);
            after(u[to].ours);
        }
    };
    const auto theirs = [=] {
        for (int from = 0; from < 2 * pairsOfSteps; ++from) {
            const int to = 1 - from % 2;
            peer::forEachInStencil<peer::react<true>, peer::react<false>>(
                {n, n}, n, u[from % 2].theirs, v[from % 2].theirs, u[to].theirs, v[to].theirs);
        }
    };
    return chained(
        trial, ours, theirs,
        ON_GPU(fused::takeSteps<fused::Reaction>(2 * pairsOfSteps, n, {{u[0].theirs, v[0].theirs}},
                                                 {{u[1].theirs, v[1].theirs}})),
        u[0], 2 * 2 * pairsOfSteps);
}

std::vector<Contender> unsharpMask(Trial& trial) {
    const int n = 8192;
    const int radius = 4;
    const auto weights = trial.random<float>(brook::Shape(2 * radius + 1), 0, 0.2F);
    const auto image = trial.random<float>({n, n});
    const std::array b{trial.zeros<float>({n, n}), trial.zeros<float>({n, n}),
                       trial.zeros<float>({n, n})};
    const auto ours = [=](After after) {
        chains::blurAlongX(radius, weights.ours, image.ours, b[0].ours);
        after(b[0].ours);
        chains::blurAlongY(radius, weights.ours, b[0].ours, b[1].ours);
        after(b[1].ours);
        chains::sharpen(image.ours, b[1].ours, b[2].ours);
    };
    const auto theirs = [=] {
        peer::forEach<peer::blurAlong>({n, n}, n, peer::At{1, 0}, radius, weights.theirs,
                                       image.theirs, b[0].theirs);
        peer::forEach<peer::blurAlong>({n, n}, n, peer::At{0, 1}, radius, weights.theirs,
                                       b[0].theirs, b[1].theirs);
        peer::forEach<peer::sharpen>({n * n}, image.theirs, b[1].theirs, b[2].theirs);
    };
    return chained(trial, ours, theirs,
                   ON_GPU(fused::inTiles(fused::UnsharpMask{{}, weights.theirs}, n,
                                         {{image.theirs}}, {{b[2].theirs}})),
                   b[2], 1);
}

template <int width> std::vector<Contender> normalisedRows(Trial& trial) {
    const int rows = Trial::size(1 << 27, 1 << 26) / width / 8 * 8;
    const auto a = trial.random<float>({rows, width});
    const auto b = trial.zeros<float>({rows, width});
    const std::array small{trial.zeros<float>({rows, 1}), trial.zeros<float>({rows, 1}),
                           trial.zeros<float>({rows, 1})};
    const auto ours = [=](After after) {
        chains::mean(width, a.ours, small[0].ours);
        after(small[0].ours);
        chains::squares(a.ours, small[0].ours, small[1].ours);
        after(small[1].ours);
        chains::inverseSpread(width, small[1].ours, small[2].ours);
        chains::normalise(a.ours, small[0].ours, small[2].ours, b.ours);
    };
    const auto theirs = [=] {
        peer::reduceRows<peer::shareOfMean, false>({width, rows}, small[0].theirs, width, a.theirs);
        peer::reduceRows<peer::squareAt, false>({width, rows}, small[1].theirs, width, a.theirs,
                                                small[0].theirs);
        peer::forEach<peer::normaliseRow>({width, rows}, width, a.theirs, small[0].theirs,
                                          small[1].theirs, b.theirs);
    };
    return chained(trial, ours, theirs,
                   ON_GPU(fused::normaliseRows<width, false>(rows, a.theirs, b.theirs)), b, 1,
                   1e-5);
}

std::vector<Contender> pyramidLevel(Trial& trial) {
    const int n = 8192;
    const auto image = trial.random<float>({n, n});
    const std::array b{trial.zeros<float>({n, n}), trial.zeros<float>({n, n})};
    const auto coarse = trial.zeros<float>({n / 2, n / 2});
    const auto ours = [=](After after) {
        chains::smoothAlongX(image.ours, b[0].ours);
        after(b[0].ours);
        chains::smoothAlongY(b[0].ours, b[1].ours);
        after(b[1].ours);
        chains::halve(b[1].ours, coarse.ours);
    };
    const auto theirs = [=] {
        peer::forEachInStencil<peer::smooth<true, true>, peer::smooth<true, false>>(
            {n, n}, n, image.theirs, b[0].theirs);
        peer::forEachInStencil<peer::smooth<false, true>, peer::smooth<false, false>>(
            {n, n}, n, b[0].theirs, b[1].theirs);
        peer::forEach<peer::halve>({n / 2, n / 2}, n, b[1].theirs, coarse.theirs);
    };
    return chained(
        trial, ours, theirs,
        ON_GPU(peer::forEach<peer::smoothAndHalve>({n / 2, n / 2}, n, image.theirs, coarse.theirs)),
        coarse, 0);
}

std::vector<Contender> moments(Trial& trial) {
    const int width = 16384;
    const int rows = Trial::size(16384, 4096);
    const auto a = trial.random<float>({rows, width});
    const auto ofRows = trial.zeros<float>({rows, 1});
    const std::array totals{trial.zeros<float>({1, 1}), trial.zeros<float>({1, 1})};
    const auto zeros = trial.zeros<float>({rows, 1});
    const auto ours = [=](After after) {
        chains::sum(a.ours, totals[0].ours);
        after(totals[0].ours);
        chains::sumOfSquares(a.ours, totals[1].ours);
        totals[1].ours.isSync();
    };
    const auto theirs = [=] {
        peer::reduceRows<peer::itself, false>({width, rows}, ofRows.theirs, width, a.theirs);
        peer::reduceRows<peer::itself, false>({rows}, totals[0].theirs, rows, ofRows.theirs);
        peer::reduceRows<peer::squareAt, false>({width, rows}, ofRows.theirs, width, a.theirs,
                                                zeros.theirs);
        peer::reduceRows<peer::itself, false>({rows}, totals[1].theirs, rows, ofRows.theirs);
    };
    return chained(
        trial, ours, theirs,
        ON_GPU(fused::moments(rows * width, a.theirs, totals[0].theirs, totals[1].theirs)),
        totals[1], 0, 1e-4);
}

} // namespace

std::vector<Workload> chainWorkloads() {
    return {{"16 steps of a 5-point stencil", heatInPlane},
            {"16 steps of a 7-point stencil in 3D", heatInVolume},
            {"16 steps of Maxwell's equations", maxwell},
            {"16 steps of a reaction on a torus", reaction},
            {"unsharp mask", unsharpMask},
            {"smoothing and halving", pyramidLevel},
            {"a sum and a sum of squares", moments},
            {"normalising rows of 1000", normalisedRows<1000>},
            {"normalising rows of 4096", normalisedRows<4096>},
            {"normalising rows of 16384", normalisedRows<16384>}};
}

} // namespace bench
