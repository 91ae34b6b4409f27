// The cpu back end against ISPC, C++ and PoCL. All use the same number of threads.
#include "contest.h"
#include "cpu_peers.h"
#include "workloads/workloads.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <omp.h>
#include <sys/mman.h>

namespace {

using namespace bench;
using brook::Shape;

/// Peers get huge pages, as our streams do.
std::shared_ptr<char> allocate(size_t bytes) {
    constexpr size_t page = size_t{2} << 20;
    bytes = (bytes + page - 1) / page * page;
    auto* memory = static_cast<char*>(std::aligned_alloc(page, bytes));
    if (!memory) throw std::bad_alloc();
    madvise(memory, bytes, MADV_HUGEPAGE);
    return {memory, std::free};
}

constexpr PeerMemory hostMemory{
    allocate, [](void* to, const void* from, size_t bytes) { std::memcpy(to, from, bytes); },
    [](void* memory, size_t bytes) { std::memset(memory, 0, bytes); }, [] {}};

/// Hands out `step` rows or elements at a time.
Peer threaded(std::string name, Share* share, int step, bool isSum = false) {
    return {std::move(name), [=](const Job& job) {
                const int count = job.height > 1 ? job.height : job.width;
                double total = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
                for (int first = 0; first < count; first += step)
                    total += share(&job, first, std::min(first + step, count));
                if (isSum) *static_cast<float*>(job.output) = static_cast<float>(total);
            }};
}

struct Peers {
    Share* scalar;
    Share* plain;
    Share* narrow;
    Share* wide;
    Share* openMp = nullptr;
};

#define PEERS(name) scalar##name, plain##name, narrow##name, wide##name

Row row(std::string name, Work work, int step, Peers shares) {
    const bool isSum = work.output.count() == 1;
    std::vector<Peer> peers{threaded("tuned ISPC", shares.narrow, step, isSum),
                            threaded("tuned ISPC", shares.wide, step, isSum),
                            threaded("plain ISPC", shares.plain, step, isSum),
                            threaded("scalar C++", shares.scalar, step, isSum),
                            {"PoCL", {}}};
    if (shares.openMp)
        peers.insert(peers.begin(), threaded("OpenMP loop", shares.openMp, step, isSum));
    return contest(std::move(name), std::move(work), hostMemory, std::move(peers));
}

std::vector<Row> rows() {
    const Shape small(512, 512);
    const Shape large(4096, 4096);
    const auto tinySaxpy = [](const Job& job) { scalarSaxpy(&job, 0, job.width); };
    return {
        row("saxpy, 2^24", works::saxpy(Shape(1 << 24)), 1 << 17, {PEERS(Saxpy), openMpSaxpy}),
        row("sum, 4096²", works::sums(large, Shape(1, 1)), 8, {PEERS(Sum), openMpSum}),
        row("Mandelbrot, 1024²", works::mandelbrot(1024), 4, {PEERS(Mandelbrot)}),
        row("Black-Scholes, 2^20", works::blackScholes(1 << 20), 1 << 13, {PEERS(BlackScholes)}),
        row("stencil, 512²", works::stencil(small), 32, {PEERS(Stencil)}),
        row("stencil, 4096²", works::stencil(large), 32, {PEERS(Stencil)}),
        row("blur of bytes, 4096²", works::byteBlur(large), 32, {PEERS(ByteBlur)}),
        row("transpose, 512²", works::transpose(small), 32, {PEERS(Transpose)}),
        row("transpose, 4096²", works::transpose(large), 64, {PEERS(Transpose)}),
        row("matrix product, 512³", works::product(512), 32, {PEERS(Product)}),
        row("n-body, 4096", works::nBody(4096), 64, {PEERS(NBody)}),
        row("CSR matrix-vector, 2^18 rows", works::sparseProduct(1 << 18), 2048,
            {PEERS(SparseProduct)}),
        row("integer hash, 2^20", works::hash(1 << 20), 1 << 14, {PEERS(Hash)}),
        contest("a tiny launch, 256", works::saxpy(Shape(256)), hostMemory,
                {{"scalar C++", tinySaxpy}}),
    };
}

std::vector<Row> libraryRows() {
    const auto from = [](const Job& job) { return static_cast<const uint*>(job.inputs[0]); };
    const auto to = [](const Job& job) { return static_cast<uint*>(job.output); };
    const auto copy = [=](const Job& job) {
        const int share = job.width / omp_get_max_threads();
#pragma omp parallel for
        for (int first = 0; first < job.width; first += share)
            std::copy_n(from(job) + first, std::min(share, job.width - first), to(job) + first);
    };
    const auto scan = [=](const Job& job) {
        std::inclusive_scan(from(job), from(job) + job.width, to(job));
    };
    const auto floatScan = [](const Job& job) {
        const auto* first = static_cast<const float*>(job.inputs[0]);
        std::inclusive_scan(first, first + job.width, static_cast<float*>(job.output));
    };
    const auto sort = [=](const Job& job) {
        std::sort(to(job), std::copy_n(from(job), job.width, to(job)));
    };
    return {contest("scan, 2^26", works::scan(1 << 26), hostMemory,
                    {{"a copy", copy, false}, {"std::inclusive_scan", scan}}),
            contest("scan of floats, 2^26", works::floatScan(1 << 26), hostMemory,
                    {{"a copy", copy, false}, {"std::inclusive_scan", floatScan}}),
            contest("sort, 2^24", works::sort(1 << 24), hostMemory, {{"std::sort", sort}})};
}

std::vector<Row> fusionRows() {
    std::vector<Row> all;
    for (const int bits : {26, 20})
        all.push_back(contest("four maps and a sum, 2^" + std::to_string(bits),
                              works::fourMapsAndASum(1 << bits), hostMemory,
                              {{.name = "unfused",
                                .start = {},
                                .ownWork = works::fourMapsAndASum(1 << bits, false)}}));
    return all;
}

} // namespace

int main(int argumentCount, char** arguments) {
    setenv("BRT_RUNTIME", "cpu", 1);
    setenv("CUDA_VISIBLE_DEVICES", "", 1); // So that OpenCL's first device is PoCL.
    setenv("POCL_MAX_PTHREAD_COUNT", std::to_string(omp_get_max_threads()).c_str(), 1);
    return run(
        argumentCount, arguments,
        {rows(), withChainRows(fusionRows(), hostMemory), libraryRows(), workloadRows(hostMemory)});
}
