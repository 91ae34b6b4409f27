#include "fields.h"
#include "workloads/constants.h"
#include "workloads/trial.h"

namespace bench {
namespace peer {

PEER void rankPage(At at, IN(int) first, IN(int) source, IN(float) rank, IN(int) degree,
                   float damping, OUT(float) next) {
    float sum = 0;
    for (int edge = first[at.x]; edge < first[at.x + 1]; ++edge)
        sum += rank[source[edge]] / static_cast<float>(degree[source[edge]]);
    next[at.x] = 1 - damping + damping * sum;
}

PEER void lowestLabel(At at, IN(int) first, IN(int) neighbour, IN(int) label, OUT(int) next) {
    int lowest = label[at.x];
    for (int edge = first[at.x]; edge < first[at.x + 1]; ++edge)
        lowest = least(lowest, label[neighbour[edge]]);
    next[at.x] = lowest;
}

PEER void relaxEdges(At at, IN(int) first, IN(int) target, IN(int) weight, IN(int) distance,
                     int horizon, OUT(int) shorter) {
    if (distance[at.x] >= horizon) return;
    for (int edge = first[at.x]; edge < first[at.x + 1]; ++edge)
        lowerAtomically(&shorter[target[edge]], distance[at.x] + weight[edge]);
}

PEER void viaVertex(At at, int n, int k, IN(int) paths, OUT(int) next) {
    next[at.y * n + at.x] =
        least(paths[at.y * n + at.x], paths[at.y * n + k] + paths[k * n + at.x]);
}

PEER int middle(int a, int b, int c) { return most(least(a, b), least(most(a, b), c)); }

template <bool isNearEdge> PEER void median(At at, int n, IN(uchar) image, OUT(uchar) result) {
    int lows = 0;
    int highs = 255;
    int middles[3];
    UNROLLED
    for (int row = 0; row < 3; ++row) {
        const uchar* line = &image[inside<isNearEdge>(at.y + row - 1, n) * n];
        const int a = line[isNearEdge ? most(at.x - 1, 0) : at.x - 1];
        const int b = line[at.x];
        const int c = line[isNearEdge ? least(at.x + 1, n - 1) : at.x + 1];
        lows = most(lows, least(least(a, b), c));
        highs = least(highs, most(most(a, b), c));
        middles[row] = middle(a, b, c);
    }
    result[at.y * n + at.x] = middle(lows, middle(middles[0], middles[1], middles[2]), highs);
}

PEER void boxBlur(At at, int n, int radius, IN(float) image, OUT(float) result) {
    float sum = 0;
    for (int dy = -radius; dy <= radius; ++dy)
        for (int dx = -radius; dx <= radius; ++dx)
            sum += image[inside(at.y + dy, n) * n + inside(at.x + dx, n)];
    result[at.y * n + at.x] = sum / static_cast<float>((2 * radius + 1) * (2 * radius + 1));
}

inline void blurRow(At at, int n, int radius, IN(float) image, OUT(float) result) {
    float* sums = &result[at.y * n];
    std::fill_n(sums, n, 0.0F);
    for (int dy = -radius; dy <= radius; ++dy)
        for (int dx = -radius; dx <= radius; ++dx) {
            const float* line = &image[inside(at.y + dy, n) * n];
            for (int x = radius; x < n - radius; ++x) sums[x] += line[x + dx];
        }
    for (int x = 0; x < n; ++x) sums[x] /= static_cast<float>((2 * radius + 1) * (2 * radius + 1));
    for (int x = 0; x < radius; ++x)
        for (const int edge : {x, n - 1 - x}) boxBlur({edge, at.y}, n, radius, image, result);
}

PEER void rotate(At at, float cosine, float sine, int n, IN(uchar) image, OUT(uchar) result) {
    const float centre = 0.5F * static_cast<float>(n);
    const float dx = static_cast<float>(at.x) - centre;
    const float dy = static_cast<float>(at.y) - centre;
    const float u = cosine * dx - sine * dy + centre;
    const float v = sine * dx + cosine * dy + centre;
    const float s = u - floorf(u);
    const float t = v - floorf(v);
    const auto near = [&](int down, int right) -> float {
        return image[inside(static_cast<int>(floorf(v)) + down, n) * n +
                     inside(static_cast<int>(floorf(u)) + right, n)];
    };
    const float top = (1 - s) * near(0, 0) + s * near(0, 1);
    const float bottom = (1 - s) * near(1, 0) + s * near(1, 1);
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): as in the kernel
    result[at.y * n + at.x] = static_cast<uchar>((1 - t) * top + t * bottom + 0.5F);
}

template <bool isNearEdge> PEER void life(At at, int n, IN(uchar) cells, OUT(uchar) next) {
    const uchar own = cells[at.y * n + at.x];
    int around = -own;
    UNROLLED
    for (int near = 0; near < 9; ++near)
        around += cells[wrapped<isNearEdge>(at.y + near / 3 - 1, n) * n +
                        wrapped<isNearEdge>(at.x + near % 3 - 1, n)];
    next[at.y * n + at.x] = (around | (own != 0)) == 3;
}

PEER void tally(At at, int* counts, IN(uchar) a, IN(uchar) b) {
    addToOwn(&counts[a[at.x] / 4 * 64 + b[at.x] / 4], 1);
}

// A row is one channel of one image.
PEER float deviationAt(At at, int area, int channelCount, IN(float) x, IN(float) mean) {
    const float deviation = x[at.y * area + at.x] - mean[at.y % channelCount];
    return deviation * deviation;
}
PEER float ofImage(At at, int channelCount, IN(float) ofRows) {
    return ofRows[at.x * channelCount + at.y];
}
PEER void normalise(At at, int area, int channelCount, IN(float) x, IN(float) mean, IN(float) total,
                    float count, OUT(float) y) {
    const int i = (at.z * channelCount + at.y) * area + at.x;
    y[i] = (x[i] - mean[at.y]) / sqrtf(total[at.y] / count + 1e-5F);
}

PEER void smallProduct(At at, int n, IN(double) a, IN(double) b, OUT(double) c) {
    double sum = 0;
    for (int k = 0; k < n; ++k) sum += a[(at.z * n + at.y) * n + k] * b[(at.z * n + k) * n + at.x];
    c[(at.z * n + at.y) * n + at.x] = sum;
}

inline void smallProductRow(At at, int n, IN(double) a, IN(double) b, OUT(double) c) {
    double* sums = &c[(at.z * n + at.y) * n];
    std::fill_n(sums, n, 0.0);
    for (int k = 0; k < n; ++k)
        for (int x = 0; x < n; ++x)
            sums[x] += a[(at.z * n + at.y) * n + k] * b[(at.z * n + k) * n + x];
}

PEER void americanPut(At at, IN(double) spot, IN(double) strikes, double up, double odds,
                      double discount, OUT(double) price) {
    const double strike = strikes[at.x];
    double values[TREE_STEPS + 1];
    double lowest = spot[at.x];
    for (int step = 0; step < TREE_STEPS; ++step) lowest /= up;
    double stock = lowest;
    for (int node = 0; node <= TREE_STEPS; ++node, stock *= up * up)
        values[node] = most(strike - stock, 0.0);
    for (int step = TREE_STEPS - 1; step >= 0; --step) {
        lowest *= up;
        stock = lowest;
        for (int node = 0; node <= step; ++node, stock *= up * up)
            values[node] = most(discount * (odds * values[node + 1] + (1 - odds) * values[node]),
                                strike - stock);
    }
    price[at.x] = values[0];
}

PEER void worstDrawdown(At at, int days, IN(double) prices, OUT(double) result) {
    const int first = at.x * days;
    double peak = prices[first];
    double worst = 0;
    for (int day = 1; day < days; ++day) {
        peak = most(peak, prices[first + day]);
        worst = most(worst, peak - prices[first + day]);
    }
    result[at.x] = worst;
}

PEER void hashRecord(At at, int length, IN(uchar) records, OUT(unsigned) digests) {
    unsigned digest = 2166136261U;
    for (int i = 0; i < length; ++i) digest = (digest ^ records[at.x * length + i]) * 16777619U;
    digests[at.x] = digest;
}

PEER int slotOf(unsigned key, const unsigned* keys, int mask) {
    int slot = static_cast<int>(key * 2654435761U >> 4) & mask;
    while (keys[slot] != key && keys[slot] != 0) slot = (slot + 1) & mask;
    return slot;
}
PEER void lookUp(At at, IN(unsigned) wanted, IN(unsigned) keys, int mask, OUT(int) slots) {
    slots[at.x] = slotOf(wanted[at.x], keys, mask);
}

PEER void editDistance(At at, IN(uchar) a, IN(uchar) b, OUT(int) distance) {
    const int first = at.x * WORD_LENGTH;
    int row[WORD_LENGTH + 1];
    for (int j = 0; j <= WORD_LENGTH; ++j) row[j] = j;
    for (int i = 1; i <= WORD_LENGTH; ++i) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= WORD_LENGTH; ++j) {
            const int above = row[j];
            row[j] = least(least(above, row[j - 1]) + 1,
                           diagonal + (a[first + i - 1] != b[first + j - 1]));
            diagonal = above;
        }
    }
    distance[at.x] = row[WORD_LENGTH];
}

} // namespace peer

namespace {

int vertexCount() { return Trial::size(1 << 22, 1 << 19); }
int imageSide() { return Trial::size(8192, 4096); }

std::vector<Contender> pageRank(Trial& trial) {
    const int n = vertexCount();
    const Sparse graph = trial.sparse(n, false);
    const auto rank = trial.random<float>(brook::Shape(n));
    const auto degree = trial.random<int>(brook::Shape(n), 1, 30);
    const auto next = trial.zeros<float>(brook::Shape(n));
    return trial.between<float>(
        [=] {
            fields::pageRank(graph.first.ours, graph.column.ours, rank.ours, degree.ours, 0.85F,
                             next.ours);
        },
        [=] {
            peer::forEachUneven<peer::rankPage>(n, graph.first.theirs, graph.column.theirs,
                                                rank.theirs, degree.theirs, 0.85F, next.theirs);
        },
        next);
}

std::vector<Contender> components(Trial& trial) {
    const int n = vertexCount();
    const Sparse graph = trial.sparse(n, false);
    const auto label = trial.random<int>(brook::Shape(n), 0, 1e6F);
    const auto next = trial.zeros<int>(brook::Shape(n));
    return trial.between<int>(
        [=] { fields::lowestLabel(graph.first.ours, graph.column.ours, label.ours, next.ours); },
        [=] {
            peer::forEachUneven<peer::lowestLabel>(n, graph.first.theirs, graph.column.theirs,
                                                   label.theirs, next.theirs);
        },
        next);
}

std::vector<Contender> shortestPaths(Trial& trial) {
    const int n = vertexCount();
    const Sparse graph = trial.sparse(n, false);
    const auto weight = trial.random<int>(brook::Shape(graph.entries), 1, 100);
    const auto distance = trial.random<int>(brook::Shape(n), 0, 1000);
    const auto shorter = trial.random<int>(brook::Shape(n), 0, 1000);
    return trial.between<int>(
        [=] {
            fields::relaxEdges(graph.first.ours, graph.column.ours, weight.ours, distance.ours, 300,
                               shorter.ours);
        },
        [=] {
            peer::forEachUneven<peer::relaxEdges>(n, graph.first.theirs, graph.column.theirs,
                                                  weight.theirs, distance.theirs, 300,
                                                  shorter.theirs);
        },
        shorter);
}

std::vector<Contender> allPairs(Trial& trial) {
    const int n = Trial::size(6001, 2001);
    const auto paths = trial.random<int>({n, n}, 1, 1000);
    const auto next = trial.zeros<int>({n, n});
    return trial.between<int>(
        [=] {
            fields::viaVertex(7, paths.ours, next.ours);
            fields::viaVertex(8, next.ours, paths.ours);
        },
        [=] {
            peer::forEach<peer::viaVertex>({n, n}, n, 7, paths.theirs, next.theirs);
            peer::forEach<peer::viaVertex>({n, n}, n, 8, next.theirs, paths.theirs);
        },
        paths);
}

std::vector<Contender> median(Trial& trial) {
    const int n = imageSide();
    const auto image = trial.random<uchar>({n, n}, 0, 256);
    const auto result = trial.zeros<uchar>({n, n});
    return trial.between<uchar>([=] { fields::median(image.ours, result.ours); },
                                [=] {
                                    peer::forEachInStencil<peer::median<true>, peer::median<false>>(
                                        {n, n}, n, image.theirs, result.theirs);
                                },
                                result);
}

std::vector<Contender> boxBlur(Trial& trial) {
    const int n = imageSide() / 2;
    const auto image = trial.random<float>({n, n});
    const auto result = trial.zeros<float>({n, n});
    const int radius = 2 + n / 4096;
    return trial.between<float>([=] { fields::boxBlur(radius, image.ours, result.ours); },
                                [=] {
                                    peer::forEachInRows<peer::boxBlur, peer::blurRow>(
                                        {n, n}, n, radius, image.theirs, result.theirs);
                                },
                                result);
}

std::vector<Contender> rotation(Trial& trial) {
    const int n = imageSide();
    const auto image = trial.random<uchar>({n, n}, 0, 256);
    const auto result = trial.zeros<uchar>({n, n});
    return trial.between<uchar>(
        [=] { fields::rotate(0.96F, 0.28F, n, image.ours, result.ours); },
        [=] { peer::forEach<peer::rotate>({n, n}, 0.96F, 0.28F, n, image.theirs, result.theirs); },
        result);
}

std::vector<Contender> life(Trial& trial) {
    const int n = imageSide() - 96;
    const auto cells = trial.random<uchar>({n, n}, 0, 1.5F);
    const auto next = trial.zeros<uchar>({n, n});
    return trial.between<uchar>([=] { fields::life(n, n, cells.ours, next.ours); },
                                [=] {
                                    peer::forEachInStencil<peer::life<true>, peer::life<false>>(
                                        {n, n}, n, cells.theirs, next.theirs);
                                },
                                next);
}

std::vector<Contender> jointHistogram(Trial& trial) {
    const int n = imageSide() / 2;
    const auto a = trial.random<uchar>({n, n}, 0, 256);
    const auto b = trial.random<uchar>({n, n}, 0, 256);
    const auto counts = trial.zeros<int>({64, 64});
    return trial.between<int>(
        [=] { fields::jointHistogram(a.ours, b.ours, counts.ours); },
        [=] { peer::accumulate<peer::tally>(n * n, counts.theirs, 64 * 64, a.theirs, b.theirs); },
        counts);
}

std::vector<Contender> batchNorm(Trial& trial) {
    const int batch = Trial::size(128, 16);
    const int channelCount = 128;
    const int area = 56 * 56;
    const auto count = static_cast<float>(batch * area);
    const auto x = trial.random<float>({batch, channelCount, 56, 56});
    const auto mean = trial.random<float>({1, channelCount, 1, 1}, 0.4F, 0.6F);
    const auto total = trial.zeros<float>({1, channelCount, 1, 1});
    const auto ofRows = trial.zeros<float>({batch, channelCount});
    const auto y = trial.zeros<float>(x.ours.shape());
    return trial.between<float>(
        [=] {
            fields::squaredDeviation(x.ours, mean.ours, total.ours);
            fields::normalise(x.ours, mean.ours, total.ours, count, y.ours);
        },
        [=] {
            peer::reduceRows<peer::deviationAt, false>({area, batch * channelCount}, ofRows.theirs,
                                                       area, channelCount, x.theirs, mean.theirs);
            peer::reduceRows<peer::ofImage, false>({batch, channelCount}, total.theirs,
                                                   channelCount, ofRows.theirs);
            peer::forEach<peer::normalise>({area, channelCount, batch}, area, channelCount,
                                           x.theirs, mean.theirs, total.theirs, count, y.theirs);
        },
        y, 1e-5);
}

std::vector<Contender> smallProducts(Trial& trial) {
    const int count = Trial::size(60000, 10000);
    const int n = 10 + count / 10000;
    const auto a = trial.random<double>({count, n, n});
    const auto b = trial.random<double>({count, n, n});
    const auto c = trial.zeros<double>({count, n, n});
    return trial.between<double>([=] { fields::smallProducts(n, a.ours, b.ours, c.ours); },
                                 [=] {
                                     peer::forEachInRows<peer::smallProduct, peer::smallProductRow>(
                                         {n, n, count}, n, a.theirs, b.theirs, c.theirs);
                                 },
                                 c);
}

std::vector<Contender> options(Trial& trial) {
    const int n = Trial::size(1 << 19, 1 << 14);
    const auto spot = trial.random<double>(brook::Shape(n), 50, 150);
    const auto strike = trial.random<double>(brook::Shape(n), 50, 150);
    const auto price = trial.zeros<double>(brook::Shape(n));
    return trial.between<double>(
        [=] { fields::americanPut(spot.ours, strike.ours, 1.03, 0.499, 0.9995, price.ours); },
        [=] {
            peer::forEach<peer::americanPut>({n}, spot.theirs, strike.theirs, 1.03, 0.499, 0.9995,
                                             price.theirs);
        },
        price);
}

std::vector<Contender> drawdowns(Trial& trial) {
    const int n = Trial::size(20000, 4000);
    const int days = 2520;
    const auto prices = trial.random<double>({n, days}, 50, 150);
    const auto worst = trial.zeros<double>(brook::Shape(n));
    return trial.between<double>(
        [=] { fields::worstDrawdown(days, prices.ours, worst.ours); },
        [=] { peer::forEach<peer::worstDrawdown>({n}, days, prices.theirs, worst.theirs); }, worst);
}

std::vector<Contender> recordHashes(Trial& trial) {
    const int n = Trial::size(1 << 21, 1 << 18);
    const int length = 100;
    const auto records = trial.random<uchar>({n, length}, 0, 256);
    const auto digests = trial.zeros<unsigned>(brook::Shape(n));
    return trial.between<unsigned>(
        [=] { fields::hashRecords(length, records.ours, digests.ours); },
        [=] { peer::forEach<peer::hashRecord>({n}, length, records.theirs, digests.theirs); },
        digests);
}

std::vector<Contender> lookUps(Trial& trial) {
    const int slotCount = Trial::size(1 << 22, 1 << 20);
    const int n = 4 * slotCount;
    std::vector<unsigned> table(slotCount);
    for (int number = 1; number <= slotCount / 2; ++number)
        table[peer::slotOf(mixed(number), table.data(), slotCount - 1)] = mixed(number);
    const auto keys =
        trial.made<unsigned>(brook::Shape(slotCount), [&](size_t index) { return table[index]; });
    const auto wanted = trial.made<unsigned>(
        brook::Shape(n), [&](size_t index) { return mixed(1 + mixed(index) % slotCount); });
    const auto slots = trial.zeros<int>(brook::Shape(n));
    return trial.between<int>(
        [=] { fields::lookUp(wanted.ours, keys.ours, slotCount - 1, slots.ours); },
        [=] {
            peer::forEach<peer::lookUp>({n}, wanted.theirs, keys.theirs, slotCount - 1,
                                        slots.theirs);
        },
        slots);
}

std::vector<Contender> editDistances(Trial& trial) {
    const int n = Trial::size(1 << 21, 1 << 16);
    const auto a = trial.random<uchar>({n, WORD_LENGTH}, 0, 4);
    const auto b = trial.random<uchar>({n, WORD_LENGTH}, 0, 4);
    const auto distance = trial.zeros<int>(brook::Shape(n));
    return trial.between<int>(
        [=] { fields::editDistance(a.ours, b.ours, distance.ours); },
        [=] { peer::forEach<peer::editDistance>({n}, a.theirs, b.theirs, distance.theirs); },
        distance);
}

} // namespace

std::vector<Workload> fieldWorkloads() {
    return {{"PageRank", pageRank},
            {"connected components", components},
            {"shortest paths, pushing", shortestPaths},
            {"two steps of Floyd-Warshall", allPairs},
            {"median of bytes", median},
            {"box blur, run-time radius", boxBlur},
            {"bilinear rotation of bytes", rotation},
            {"Life on a torus, bytes", life},
            {"joint histogram of bytes", jointHistogram},
            {"batch normalisation", batchNorm},
            {"small matrix products, doubles", smallProducts},
            {"binomial options, doubles", options},
            {"worst drawdown, doubles", drawdowns},
            {"hashing records of bytes", recordHashes},
            {"hash table look-ups", lookUps},
            {"edit distances", editDistances}};
}

} // namespace bench
