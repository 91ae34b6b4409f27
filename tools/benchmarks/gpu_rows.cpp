// The default device, or the one that BRT_RUNTIME names, against CUDA written by hand and CUDA's
// libraries.
#include "contest.h"
#include "gpu_peers.h"
#include "workloads/workloads.h"

#include <cstdio>
#include <numeric>
#include <stdexcept>

namespace {

using namespace bench;
using brook::Shape;

struct Size {
    std::string name;
    Shape shape;
    bool isHuge = false; ///< Too large to hold a third time, for OpenCL.
};

class Rows {
public:
    Rows() {
        addMemoryBound();
        addSums();
        addComputeBound();
        addRuntime();
    }

    std::vector<Row> all;

private:
    static Peer copyOf(size_t elementBytes) {
        return {"a copy", [=](const Job& job) { peer::deviceCopy(job, elementBytes); }, false};
    }

    static Peer plain(std::function<void(const Job&)> start) {
        return {"plain CUDA", std::move(start)};
    }

    void add(const std::string& name, const Size& size, Work work, std::vector<Peer> peers) {
        if (!size.isHuge) peers.push_back({"our OpenCL", {}});
        all.push_back(contest(name + ", " + size.name, std::move(work),
                              {peer::allocate, peer::copy, peer::clear, peer::wait},
                              std::move(peers)));
    }

    void addFilter(const std::string& name, const Size& size, Work work,
                   void (*plainly)(const Job&), void (*tuned)(const Job&)) {
        std::vector<Peer> peers{copyOf(sizeof(float)), plain(plainly)};
        if (size.shape[0] % 64 == 0 && size.shape[1] % 64 == 0)
            peers.push_back({"tuned CUDA", tuned});
        add(name, size, std::move(work), std::move(peers));
    }

    void addMemoryBound() {
        for (const Size& size : sizes_)
            add("saxpy", size, works::saxpy(size.shape),
                {{"CUB", peer::cubSaxpy}, plain(peer::plainSaxpy)});
        add("scaling float3", {"2^26", {}}, works::triples(Shape(1 << 26)),
            {copyOf(sizeof(float3))});
        add("inverting bytes", {"2^30", {}}, works::bytes(Shape(1 << 30)), {copyOf(1)});
        for (const Size& size : sizes_)
            addFilter("stencil", size, works::stencil(size.shape), peer::plainStencil,
                      peer::tunedStencil);
        addFilter("stencil, float indices", usual_, works::stencil(usual_.shape, true),
                  peer::plainStencil, peer::tunedStencil);
        for (const Size& size : sizes_)
            addFilter("blur", size, works::blur(size.shape), peer::plainBlur, peer::tunedBlur);
        addFilter("blur, float indices", usual_, works::blur(usual_.shape, true), peer::plainBlur,
                  peer::tunedBlur);
        for (const Size& size : {usual_, odd_})
            add("blur of bytes", size, works::byteBlur(size.shape),
                {plain(peer::plainByteBlur), copyOf(1)});
        for (const Size& size : sizes_)
            addFilter("transpose", size, works::transpose(size.shape), peer::plainTranspose,
                      peer::tunedTranspose);
    }

    void addSums() {
        const auto addParts = [&](const std::string& name, const Size& size, Shape results) {
            add(name, size, works::sums(size.shape, results),
                {{"CUB's whole sum", peer::cubSum, false}});
        };
        for (const Size& size : sizes_)
            add("sum", size, works::sums(size.shape, Shape(1, 1)), {{"CUB", peer::cubSum}});
        for (const Size& size : sizes_) addParts("row sums", size, Shape(size.shape[0], 1));
        addParts("row sums", {"2^22 x 64", Shape(1 << 22, 64)}, Shape(1 << 22, 1));
        for (const Size& size : sizes_) addParts("column sums", size, Shape(1, size.shape[1]));
        addParts("column sums", {"2^26 x 4", Shape(1 << 26, 4)}, Shape(1, 4));
        addParts("column sums", {"64 x 2^22", Shape(64, 1 << 22)}, Shape(1, 1 << 22));
        addParts("16 x 16 block sums", usual_, Shape(1024, 1024));
    }

    void addComputeBound() {
        const auto plainProduct = [](bool fuses) {
            return plain([=](const Job& job) { peer::plainProduct(job, fuses); });
        };
        for (const int size : {4096, 4001, 256})
            add("matrix product, --fast-math", {std::to_string(size) + "³", {}},
                works::product(size, true), {{"cuBLAS", peer::cublasProduct}, plainProduct(true)});
        add("matrix product", {"4096³", {}}, works::product(4096), {plainProduct(false)});
        add("Black-Scholes", {"2^26", {}}, works::blackScholes(1 << 26),
            {plain(peer::plainBlackScholes)});
        add("Mandelbrot", {"8192²", {}}, works::mandelbrot(8192), {plain(peer::plainMandelbrot)});
        add("n-body", {"2^16", {}}, works::nBody(1 << 16), {plain(peer::plainNBody)});
        add("CSR matrix-vector", {"2^22 rows", {}}, works::sparseProduct(1 << 22),
            {plain(peer::plainSparseProduct)});
    }

    static std::vector<Contender> prepareTransfer(bool isUpload) {
        constexpr int count = 1 << 28;
        constexpr size_t bytes = count * sizeof(int);
        const auto host = std::make_shared<std::vector<int>>(count);
        std::iota(host->begin(), host->end(), 0);
        const brook::Stream<int> ours{Shape(count)};
        const std::shared_ptr<char> theirs = peer::allocate(bytes);
        std::vector<int> back(count);
        ours.read(host->data());
        ours.write(back.data());
        if (back != *host) throw std::runtime_error("the values changed on their way");
        if (isUpload)
            return {
                {"Brook", [=] { ours.read(host->data()); }, brook::finish},
                {"cudaMemcpy", [=] { peer::copy(theirs.get(), host->data(), bytes); }, peer::wait}};
        return {{"Brook", [=] { ours.write(host->data()); }},
                {"cudaMemcpy", [=] { peer::copy(host->data(), theirs.get(), bytes); }}};
    }

    void addRuntime() {
        all.push_back({"1 GiB to the device", [] { return prepareTransfer(true); }});
        all.push_back({"1 GiB from the device", [] { return prepareTransfer(false); }});
        add("a tiny launch", {"256", {}}, works::saxpy(Shape(256)),
            {{"cuLaunchKernel", peer::launchByDriver}});
        all.push_back({"making and freeing a stream, 2^24", [] {
                           return std::vector<Contender>{
                               {"Brook", [] { const brook::Stream<float> stream{Shape(1 << 24)}; }},
                               {"CUDA's pool",
                                [] { peer::takeAndFreeFromPool(sizeof(float) << 24); },
                                peer::wait}};
                       }});
    }

    Size usual_{"16384²", Shape(16384, 16384)};
    Size odd_{"16001 x 15999", Shape(16001, 15999)};
    std::vector<Size> sizes_{
        usual_, odd_, {"256²", Shape(256, 256)}, {"51840²", Shape(51840, 51840), true}};
};

Row row(std::string name, Work work, std::vector<Peer> peers) {
    return contest(std::move(name), std::move(work),
                   {peer::allocate, peer::copy, peer::clear, peer::wait}, std::move(peers));
}

Row narrowProductRow(bool isBfloat) {
    return row(std::string("matrixProduct, 4096³ of ") + (isBfloat ? "bfloat16" : "half"),
               works::narrowProduct(4096, isBfloat),
               {{"cuBLAS", [=](const Job& job) { peer::cublasNarrowProduct(job, isBfloat); }}});
}

std::vector<Row> libraryRows() {
    const Peer openCl{"our OpenCL", {}};
    return {
        row("scan, 2^28", works::scan(1 << 28), {{"CUB", peer::cubScan}, openCl}),
        row("compaction, 2^28", works::compaction(1 << 28), {{"CUB", peer::cubCompaction}, openCl}),
        row("sort, 2^26 pairs", works::sortPairs(1 << 26), {{"CUB", peer::cubSortPairs}, openCl}),
        row("histogram, 2^28 bytes", works::byteHistogram(1 << 28),
            {{"CUB", peer::cubByteHistogram}, openCl}),
        row("histogram, 2^28 floats", works::floatHistogram(1 << 28),
            {{"CUB", peer::cubFloatHistogram}, openCl}),
        narrowProductRow(false),
        narrowProductRow(true),
    };
}

std::vector<Row> fusionRows() {
    const Peer openCl{"our OpenCL", {}};
    const std::vector<Peer> solvers{
        {"plain CUDA", [](const Job& job) { peer::conjugateGradients(job, false); }},
        {"fused by hand", [](const Job& job) { peer::conjugateGradients(job, true); }}};
    const Peer twoLaunches{
        "cuLaunchKernel",
        [](const Job& job) {
            const Job tiny{{job.inputs[0], job.inputs[0]}, job.output, job.width * job.height, 1};
            peer::launchByDriver(tiny);
            peer::launchByDriver(tiny);
        },
        false};
    return {
        row("four maps and a sum, 2^28", works::fourMapsAndASum(1 << 28),
            {{"one hand-fused kernel", peer::fusedChain},
             {.name = "unfused", .start = {}, .ownWork = works::fourMapsAndASum(1 << 28, false)},
             openCl}),
        row("sgemv as a multiply and a sum, 16384²", works::matrixVector(16384),
            {{"cuBLAS", peer::cublasMatrixVector}, openCl}),
        row("conjugate gradients, 4096²", works::conjugateGradients(4096), solvers),
        row("conjugate gradients, 256²", works::conjugateGradients(256), solvers),
        row("tiny launches that repeat", works::tinySteps(true), {twoLaunches}),
        row("tiny launches that change", works::tinySteps(false), {twoLaunches}),
    };
}

} // namespace

int main(int argumentCount, char** arguments) {
    const PeerMemory memory{peer::allocate, peer::copy, peer::clear, peer::wait};
    if (peer::hasDevice())
        return run(
            argumentCount, arguments,
            {Rows().all, withChainRows(fusionRows(), memory), libraryRows(), workloadRows(memory)});
    std::puts("The GPU benchmarks are skipped: there is no CUDA device.");
}
