#include "simulation.h"
#include "workloads/constants.h"
#include "workloads/fused_cuda.h"
#include "workloads/trial.h"
#include "workloads/tuned_cuda.h"

#include <brook/algorithms.h>

namespace bench {
namespace peer {

PEER void advanceWave(At at, int n, IN(float) u, IN(float) speed, OUT(float) field) {
    const float weights[5] = WAVE_COEFFICIENTS;
    // A GPU starts at the row's start, to keep its warps aligned.
    const int x = isOnGpu ? at.x : at.x + 4;
    if (isOnGpu && (x < 4 || x >= n - 4)) return;
    const int i = ((at.z + 4) * n + at.y + 4) * n + x;
    float laplacian = 3 * weights[0] * u[i];
    for (int r = 1; r <= 4; ++r)
        laplacian += weights[r] * (u[i - r] + u[i + r] + u[i - r * n] + u[i + r * n] +
                                   u[i - r * n * n] + u[i + r * n * n]);
    field[i] = 2 * u[i] - field[i] + speed[i] * laplacian;
}

/// The rim never changes, so it is left out.
PEER void sweep(At at, int n, IN(float) u, OUT(float) next) {
    const int i = (at.y + 1) * n + at.x + 1;
    next[i] = 0.25F * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n]);
}

PEER float changeAt(At at, int n, IN(float) a, IN(float) b) {
    return fabsf(a[at.y * n + at.x] - b[at.y * n + at.x]);
}
PEER float valueAt(At at, IN(float) values) { return values[at.x]; }

template <bool isByCell, bool isNearEdge>
PEER void collide(At at, int n, IN(float) from, IN(uchar) solid, OUT(float) to) {
    const int cx[19] = LBM_CX;
    const int cy[19] = LBM_CY;
    const int cz[19] = LBM_CZ;
    const int opposite[19] = LBM_OPPOSITE;
    const float w[19] = LBM_WEIGHTS;
    const auto place = [&](int q, int cell) {
        return isByCell ? cell * 19 + q : q * n * n * n + cell;
    };
    float g[19];
    float rho = 0;
    float ux = 0;
    float uy = 0;
    float uz = 0;
    UNROLLED
    for (int q = 0; q < 19; ++q) {
        const int row =
            wrapped<isNearEdge>(at.z - cz[q], n) * n + wrapped<isNearEdge>(at.y - cy[q], n);
        g[q] = from[place(q, row * n + wrapped<isNearEdge>(at.x - cx[q], n))];
        rho += g[q];
        ux += static_cast<float>(cx[q]) * g[q];
        uy += static_cast<float>(cy[q]) * g[q];
        uz += static_cast<float>(cz[q]) * g[q];
    }
    ux /= rho;
    uy /= rho;
    uz /= rho;
    const int cell = (at.z * n + at.y) * n + at.x;
    const bool isSolid = solid[cell];
    UNROLLED
    for (int q = 0; q < 19; ++q) {
        const float cu = 3 * (static_cast<float>(cx[q]) * ux + static_cast<float>(cy[q]) * uy +
                              static_cast<float>(cz[q]) * uz);
        const float equilibrium =
            w[q] * rho * (1 + cu + 0.5F * cu * cu - 1.5F * (ux * ux + uy * uy + uz * uz));
        const float relaxed = g[q] + LBM_OMEGA * (equilibrium - g[q]);
        to[place(q, cell)] = isSolid ? g[opposite[q]] : relaxed;
    }
}

PEER void deposit(At at, int n, IN(float4) particles, float* density) {
    const float4 p = particles[at.x];
    const At cell{static_cast<int>(p.x), static_cast<int>(p.y), static_cast<int>(p.z)};
    const auto share = [](int step, float place, int corner) {
        const float fraction = place - static_cast<float>(corner);
        return step ? fraction : 1 - fraction;
    };
    for (int dz = 0; dz < 2; ++dz)
        for (int dy = 0; dy < 2; ++dy)
            for (int dx = 0; dx < 2; ++dx)
                addAtomically(
                    &density[((cell.z + dz) % n * n + (cell.y + dy) % n) * n + (cell.x + dx) % n],
                    p.w * share(dx, p.x, cell.x) * share(dy, p.y, cell.y) * share(dz, p.z, cell.z));
}

PEER void multiplyRow(At at, IN(int) first, IN(int) column, IN(float) value, IN(float) x,
                      OUT(float) y) {
    float sum = 0;
    for (int k = first[at.x]; k < first[at.x + 1]; ++k) sum += value[k] * x[column[k]];
    y[at.x] = sum;
}

template <bool isByRows>
PEER void solveLine(At at, int n, IN(float) k, IN(float) d, OUT(float) c, OUT(float) x) {
    const auto place = [&](int step) { return isByRows ? at.x * n + step : step * n + at.x; };
    float lastC = 0;
    float lastX = 0;
    for (int step = 0; step < n; ++step) {
        const int i = place(step);
        const float m = 1 / (1 + 2 * k[i] + k[i] * lastC);
        c[i] = lastC = -k[i] * m;
        x[i] = lastX = (d[i] + k[i] * lastX) * m;
    }
    for (int step = n - 2; step >= 0; --step)
        x[place(step)] = lastX = x[place(step)] - c[place(step)] * lastX;
}

constexpr int columnsInStrip = 128;

PEER void solveColumn(At at, int n, IN(float) k, IN(float) d, OUT(float) c, OUT(float) x) {
    solveLine<false>({at.y * columnsInStrip + at.x}, n, k, d, c, x);
}

inline void solveStrip(At at, int n, IN(float) k, IN(float) d, OUT(float) c, OUT(float) x) {
    float lastC[columnsInStrip]{};
    float lastX[columnsInStrip]{};
    for (int step = 0; step < n; ++step)
        for (int column = 0, i = step * n + at.y * columnsInStrip; column < columnsInStrip;
             ++column, ++i) {
            const float m = 1 / (1 + 2 * k[i] + k[i] * lastC[column]);
            c[i] = lastC[column] = -k[i] * m;
            x[i] = lastX[column] = (d[i] + k[i] * lastX[column]) * m;
        }
    for (int step = n - 2; step >= 0; --step)
        for (int column = 0, i = step * n + at.y * columnsInStrip; column < columnsInStrip;
             ++column, ++i)
            x[i] = lastX[column] = x[i] - c[i] * lastX[column];
}

// A grid of n intervals has rows of n + 1 points. These two run over its inside.

PEER void relax(At at, int n, int colour, double* u, IN(double) f) {
    const int i = (at.y + 1) * (n + 1) + at.x + 1;
    if ((at.x + at.y) % 2 == colour)
        u[i] = 0.25 * (u[i - 1] + u[i + 1] + u[i - n - 1] + u[i + n + 1] + f[i]);
}

inline void relaxRow(At at, int n, int colour, double* u, IN(double) f) {
    for (at.x = (at.y + colour) % 2; at.x < n - 1; at.x += 2) relax(at, n, (at.x + at.y) % 2, u, f);
}

PEER void residual(At at, int n, IN(double) u, IN(double) f, OUT(double) r) {
    const int i = (at.y + 1) * (n + 1) + at.x + 1;
    r[i] = f[i] + u[i - 1] + u[i + 1] + u[i - n - 1] + u[i + n + 1] - 4 * u[i];
}

template <bool isNearEdge>
PEER void coarsen(At at, int n, IN(double) r, OUT(double) f, OUT(double) u) {
    const auto near = [&](int dy, int dx) {
        return r[inside<isNearEdge>(2 * at.y + dy, n + 1) * (n + 1) +
                 inside<isNearEdge>(2 * at.x + dx, n + 1)];
    };
    const int i = at.y * (n / 2 + 1) + at.x;
    f[i] = near(0, 0) + 0.5 * (near(0, -1) + near(0, 1) + near(-1, 0) + near(1, 0)) +
           0.25 * (near(-1, -1) + near(-1, 1) + near(1, -1) + near(1, 1));
    u[i] = 0;
}

PEER void correct(At at, int n, IN(double) e, OUT(double) u) {
    const auto near = [&](int dy, int dx) {
        return e[(at.y + dy) / 2 * (n / 2 + 1) + (at.x + dx) / 2];
    };
    u[at.y * (n + 1) + at.x] += 0.25 * (near(0, 0) + near(0, 1) + near(1, 0) + near(1, 1));
}

} // namespace peer

namespace {

std::vector<Contender> wave(Trial& trial) {
    const int n = Trial::size(512, 256);
    const auto u = trial.random<float>({n, n, n});
    const auto speed = trial.random<float>({n, n, n}, 0.01F, 0.1F);
    const auto field = trial.random<float>({n, n, n});
    const auto theirStep = [=](const Both<float>& now, const Both<float>& other) {
        peer::forEach<peer::advanceWave>({peer::isOnGpu ? n : n - 8, n - 8, n - 8}, n, now.theirs,
                                         speed.theirs, other.theirs);
    };
    return trial.between<float>(
        [=] {
            wave3d::advance(n, u.ours, speed.ours, field.ours);
            wave3d::advance(n, field.ours, speed.ours, u.ours);
        },
        [=] { theirStep(u, field), theirStep(field, u); }, u);
}

std::vector<Contender> jacobi(Trial& trial, int n) {
    const auto start = [](size_t index) { return randomAt(index, 1); };
    const auto u = trial.made<float>({n, n}, start);
    const auto next = trial.made<float>({n, n}, start);
    const auto ofRows = trial.zeros<float>(brook::Shape(n));
    const auto change = trial.zeros<float>(brook::Shape(1));
    const auto ourSweep = [=](const Both<float>& from, const Both<float>& to) {
        float largest = 0;
        jacobi2d::sweep(n, from.ours, to.ours);
        jacobi2d::largestChange(to.ours, from.ours, largest);
    };
    const auto theirSweep = [=](const Both<float>& from, const Both<float>& to) {
        peer::forEach<peer::sweep>({n - 2, n - 2}, n, from.theirs, to.theirs);
        peer::reduceRows<peer::changeAt, true>({n, n}, ofRows.theirs, n, to.theirs, from.theirs);
        peer::reduceRows<peer::valueAt, true>({n}, change.theirs, ofRows.theirs);
        trial.theirs(change);
    };
    std::vector<Contender> all =
        trial.between<float>([=] { ourSweep(u, next), ourSweep(next, u); },
                             [=] { theirSweep(u, next), theirSweep(next, u); }, u);
    trial.addFusedByHand(
        all,
        ON_GPU(fused::jacobi(n, u.theirs, next.theirs, change.theirs); trial.theirs(change);
               fused::jacobi(n, next.theirs, u.theirs, change.theirs); trial.theirs(change)),
        u);
    return all;
}

std::vector<Contender> latticeByDirection(Trial& trial) {
    const int n = Trial::size(256, 96);
    const auto from = trial.random<float>({19, n, n, n}, 0.04F, 0.06F);
    const auto solid = trial.random<uchar>({n, n, n}, 0, 1.02F);
    const auto to = trial.zeros<float>({19, n, n, n});
    return trial.between<float>(
        [=] {
            lbm4d::streamAndCollide.domainSize(uint4{0U + n, 0U + n, 0U + n, 1});
            lbm4d::streamAndCollide(n, from.ours, solid.ours, to.ours);
        },
        [=] {
            peer::forEachInStencil<peer::collide<false, true>, peer::collide<false, false>>(
                {n, n, n}, n, from.theirs, solid.theirs, to.theirs);
        },
        to, 1e-6);
}

std::vector<Contender> latticeByCell(Trial& trial) {
    using lbmCells::Cell;
    const int n = Trial::size(256, 96);
    const auto from = trial.made<Cell>({n, n, n}, [](size_t index) {
        Cell cell{};
        for (int q = 0; q < 19; ++q) cell.f[q] = 0.04F + 0.02F * randomAt(19 * index + q, 1);
        return cell;
    });
    const auto solid = trial.random<uchar>({n, n, n}, 0, 1.02F);
    const auto to = trial.zeros<Cell>({n, n, n});
    return trial.between<float>(
        [=] { lbmCells::streamAndCollide(n, from.ours, solid.ours, to.ours); },
        [=] {
            peer::forEachInStencil<peer::collide<true, true>, peer::collide<true, false>>(
                {n, n, n}, n, reinterpret_cast<float*>(from.theirs), solid.theirs,
                reinterpret_cast<float*>(to.theirs));
        },
        to, 1e-6);
}

template <bool isSorted> std::vector<Contender> particles(Trial& trial) {
    const int n = Trial::size(128, 48);
    const int count = 8 * n * n * n;
    const auto all = trial.made<float4>(brook::Shape(count), [&](size_t index) {
        const auto cell = static_cast<int>(isSorted ? index / 8 : mixed(index) % (count / 8));
        const auto place = [&](int corner, uint32_t seed) {
            return static_cast<float>(corner % n) + 0.99F * randomAt(index, seed);
        };
        return float4{place(cell, 1), place(cell / n, 2), place(cell / n / n, 3),
                      randomAt(index, 4)};
    });
    const auto density = trial.zeros<float>({n, n, n});
    return trial.between<float>(
        [=] {
            brook::fill(density.ours, 0);
            pic::deposit(n, all.ours, density.ours);
        },
        [=] {
            trial.clearTheirs(density);
            peer::forEach<peer::deposit>({count}, n, all.theirs, density.theirs);
        },
        density, 1e-5);
}

template <bool isWide> std::vector<Contender> sparseProduct(Trial& trial) {
    const int rows = isWide ? Trial::size(1 << 18, 1 << 15) : Trial::size(1 << 22, 1 << 19);
    const Sparse a = trial.sparse(rows, isWide);
    const auto value = trial.random<float>(brook::Shape(a.entries));
    const auto x = trial.random<float>(brook::Shape(rows));
    const auto y = trial.zeros<float>(brook::Shape(rows));
    std::vector<Contender> all = trial.between<float>(
        [=] { spmv::multiply(a.first.ours, a.column.ours, value.ours, x.ours, y.ours); },
        [=] {
            peer::forEachUneven<peer::multiplyRow>(rows, a.first.theirs, a.column.theirs,
                                                   value.theirs, x.theirs, y.theirs);
        },
        y);
    peer::addWarpForEachRow(all, rows, a.first.theirs, a.column.theirs, value.theirs, x.theirs,
                            y.theirs);
    return all;
}

template <bool isByRows> std::vector<Contender> tridiagonal(Trial& trial) {
    const int n = Trial::size(4096, 2048);
    const auto k = trial.random<float>({n, n}, 0.5F, 1.5F);
    const auto d = trial.random<float>({n, n});
    const auto c = trial.zeros<float>({n, n});
    const auto x = trial.zeros<float>({n, n});
    const auto solveBy = [=](auto& kernel) {
        kernel.domainSize(uint4{0U + n, 1, 1, 1});
        kernel(n, k.ours, d.ours, c.ours, x.ours);
    };
    return trial.between<float>(
        [=] { isByRows ? solveBy(adi::solveRows) : solveBy(adi::solveColumns); },
        [=] {
            if (isByRows || peer::isOnGpu)
                peer::forEach<peer::solveLine<isByRows>>({n}, n, k.theirs, d.theirs, c.theirs,
                                                         x.theirs);
            else
                peer::forEachInRows<peer::solveColumn, peer::solveStrip>(
                    {peer::columnsInStrip, n / peer::columnsInStrip}, n, k.theirs, d.theirs,
                    c.theirs, x.theirs);
        },
        x);
}

struct Level {
    int n;
    Both<double> u, f, r;
};

void ourCycle(const Level* fine) {
    const auto smooth = [&] {
        for (int pass = 0; pass < 4; ++pass)
            multigrid::relax(fine->n, pass % 2, fine->u.ours, fine->f.ours, fine->u.ours);
    };
    smooth();
    if (fine->n == 2) return;
    const Level* coarse = fine + 1;
    multigrid::residual(fine->n, fine->u.ours, fine->f.ours, fine->r.ours);
    multigrid::coarsen(fine->r.ours, coarse->f.ours, coarse->u.ours);
    ourCycle(coarse);
    multigrid::correct(coarse->u.ours, fine->u.ours);
    smooth();
}

void theirCycle(const Level* fine) {
    const int n = fine->n;
    const auto smooth = [&] {
        for (int pass = 0; pass < 4; ++pass)
            peer::forEachInRows<peer::relax, peer::relaxRow>({n - 1, n - 1}, n, pass % 2,
                                                             fine->u.theirs, fine->f.theirs);
    };
    smooth();
    if (n == 2) return;
    const Level* coarse = fine + 1;
    peer::forEach<peer::residual>({n - 1, n - 1}, n, fine->u.theirs, fine->f.theirs,
                                  fine->r.theirs);
    peer::forEachInStencil<peer::coarsen<true>, peer::coarsen<false>>(
        {n / 2 + 1, n / 2 + 1}, n, fine->r.theirs, coarse->f.theirs, coarse->u.theirs);
    theirCycle(coarse);
    peer::forEach<peer::correct>({n + 1, n + 1}, n, coarse->u.theirs, fine->u.theirs);
    smooth();
}

std::vector<Contender> vCycle(Trial& trial) {
    std::vector<Level> levels;
    for (int n = Trial::size(4096, 2048); n >= 2; n /= 2)
        levels.push_back({n, trial.zeros<double>({n + 1, n + 1}),
                          trial.random<double>({n + 1, n + 1}, -1, 1),
                          trial.zeros<double>({n + 1, n + 1})});
    return trial.between<double>([=] { ourCycle(levels.data()); },
                                 [=] { theirCycle(levels.data()); }, levels[0].u);
}

} // namespace

std::vector<Workload> simulationWorkloads() {
    return {{"two steps of a 25-point wave", wave},
            {"two Jacobi sweeps with tests, large",
             [](Trial& trial) { return jacobi(trial, Trial::size(8192, 4096)); }},
            {"two Jacobi sweeps with tests, 512²", [](Trial& trial) { return jacobi(trial, 512); }},
            {"lattice Boltzmann, 4D stream", latticeByDirection},
            {"lattice Boltzmann, structs", latticeByCell},
            {"particle deposit, sorted", particles<true>},
            {"particle deposit, random", particles<false>},
            {"CSR, power-law rows", sparseProduct<false>},
            {"CSR, 200 a row", sparseProduct<true>},
            {"tridiagonal solves, rows", tridiagonal<true>},
            {"tridiagonal solves, columns", tridiagonal<false>},
            {"multigrid, doubles", vCycle}};
}

} // namespace bench
