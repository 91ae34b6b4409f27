#include "vendor.h"

#include "support/environment.h"
#include "support/shared_library.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <list>
#include <map>
#include <mutex>
#include <optional>

namespace brook::algorithms {
namespace {

// Every function of both libraries gives a status, which is zero for success.

class Cublas {
public:
    static std::vector<std::string> candidates() {
        return cudaLibraryNames("cublas", {"13", "12", "11"});
    }

    explicit Cublas(const SharedLibrary& library) {
        library.bind(create_, "cublasCreate_v2");
        library.bind(multiplyFloats_, "cublasSgemmStridedBatched");
        library.bind(multiplyDoubles_, "cublasDgemmStridedBatched");
        library.bind(multiplyMixed_, "cublasGemmStridedBatchedEx");
    }

    bool multiply(const void* device, In left, In right, std::span<void* const> memory) {
        void*& handle = handles_[device];
        if (!handle && create_(&handle) != 0) {
            handle = nullptr;
            return false;
        }
        const auto [batch, rows, depth, columns] =
            std::array{left.shape()[0], left.shape()[1], left.shape()[2], right.shape()[2]};
        const Scalar type = scalarOf(left, "left");
        // cuBLAS reads columns where we read rows, so the operands change places.
        if (isHalfFloat(type)) {
            const int given = type == Scalar::Half ? realHalves : realBfloats;
            const float one = 1;
            const float zero = 0;
            return multiplyMixed_(handle, 0, 0, columns, rows, depth, &one, memory[1], given,
                                  columns, depth * columns, memory[0], given, depth, rows * depth,
                                  &zero, memory[2], realFloats, columns, rows * columns, batch,
                                  computeInFloats, anyAlgorithm) == 0;
        }
        const auto run = [&](Multiply* function, auto one) {
            const decltype(one) zero = 0;
            return function(handle, 0, 0, columns, rows, depth, &one, memory[1], columns,
                            depth * columns, memory[0], depth, rows * depth, &zero, memory[2],
                            columns, rows * columns, batch) == 0;
        };
        return type == Scalar::F32 ? run(multiplyFloats_, 1.0F) : run(multiplyDoubles_, 1.0);
    }

private:
    using Multiply = int(void*, int, int, int, int, int, const void*, const void*, int, long long,
                         const void*, int, long long, const void*, void*, int, long long, int);
    using MultiplyMixed = int(void*, int, int, int, int, int, const void*, const void*, int, int,
                              long long, const void*, int, int, long long, const void*, void*, int,
                              int, long long, int, int, int);

    // Values of cudaDataType, cublasComputeType_t and cublasGemmAlgo_t.
    static constexpr int realFloats = 0;
    static constexpr int realHalves = 2;
    static constexpr int realBfloats = 14;
    static constexpr int computeInFloats = 68;
    static constexpr int anyAlgorithm = -1;

    int (*create_)(void**) = nullptr;
    Multiply* multiplyFloats_ = nullptr;
    Multiply* multiplyDoubles_ = nullptr;
    MultiplyMixed* multiplyMixed_ = nullptr;
    std::map<const void*, void*> handles_;
};

class Cufft {
public:
    struct Task {
        const void* device;
        std::vector<long long> extents;
        long long batch;
        bool isDouble;
        bool operator==(const Task&) const = default;
    };

    static std::vector<std::string> candidates() {
        return cudaLibraryNames("cufft", {"12", "11", "10"});
    }

    explicit Cufft(const SharedLibrary& library) {
        library.bind(create_, "cufftCreate");
        library.bind(makePlan_, "cufftMakePlanMany64");
        library.bind(destroy_, "cufftDestroy");
        library.bind(runFloats_, "cufftExecC2C");
        library.bind(runDoubles_, "cufftExecZ2Z");
    }

    bool transform(const Task& task, std::span<void* const> memory, int sign) {
        const std::optional<int> plan = planFor(task);
        return plan &&
               (task.isDouble ? runDoubles_ : runFloats_)(*plan, memory[0], memory[1], sign) == 0;
    }

private:
    using Plan = std::pair<Task, int>;

    /// Plans are slow to make and hold memory, so the last few are kept.
    std::optional<int> planFor(Task task) {
        constexpr size_t mostPlans = 8;
        constexpr int complexFloats = 0x29;
        constexpr int complexDoubles = 0x69;
        if (const auto known = std::ranges::find(plans_, task, &Plan::first);
            known != plans_.end()) {
            plans_.splice(plans_.end(), plans_, known);
            return known->second;
        }
        if (plans_.size() == mostPlans) {
            destroy_(plans_.front().second);
            plans_.pop_front();
        }
        int plan = 0;
        size_t workBytes = 0;
        if (create_(&plan) != 0) return std::nullopt;
        const int status = makePlan_(
            plan, static_cast<int>(task.extents.size()), task.extents.data(), nullptr, 1, 0,
            nullptr, 1, 0, task.isDouble ? complexDoubles : complexFloats, task.batch, &workBytes);
        if (status == 0) return plans_.emplace_back(std::move(task), plan).second;
        destroy_(plan);
        return std::nullopt;
    }

    int (*create_)(int*) = nullptr;
    int (*makePlan_)(int, int, long long*, long long*, long long, long long, long long*, long long,
                     long long, int, long long, size_t*) = nullptr;
    int (*destroy_)(int) = nullptr;
    int (*runFloats_)(int, void*, void*, int) = nullptr;
    int (*runDoubles_)(int, void*, void*, int) = nullptr;
    std::list<Plan> plans_;
};

bool mayUseVendor() {
    static const bool isAllowed = [] {
        const std::string_view setting = environment(Env::BRT_VENDOR_LIBRARIES);
        return setting != "0";
    }();
    return isAllowed;
}

/// Only a library knows whether it suits the driver and the GPU, so each version is tried in turn.
/// If the fault was the device's, our own kernels then meet it and report it.
template <typename Library, typename Work>
bool runWith(const std::vector<BasicStream>& streams, const Work& work) {
    const auto isCompound = [](const stream& each) { return traitsOf(each).isCompound; };
    if (traitsOf(streams[0]).memoryKind != CudaMemory || std::ranges::any_of(streams, isCompound) ||
        !mayUseVendor())
        return false;
    static std::mutex mutex;
    static auto& versions = *new LibraryVersions<Library>(Library::candidates());
    const std::lock_guard lock(mutex);
    const void* device = traitsOf(streams[0]).identity;
    return versions.find([&](Library& library) {
        bool hasRun = false;
        runNatively(streams,
                    [&](std::span<void* const> memory) { hasRun = work(library, device, memory); });
        return hasRun;
    }) != nullptr;
}

} // namespace

bool multiplyByVendor(In left, In right, Out to) {
    return runWith<Cublas>({left, right, to},
                           [&](Cublas& cublas, const void* device, std::span<void* const> memory) {
                               return cublas.multiply(device, left, right, memory);
                           });
}

bool transformByVendor(In from, Out to, int sign) {
    return runWith<Cufft>({from, to},
                          [&](Cufft& cufft, const void* device, std::span<void* const> memory) {
                              const std::vector<int64_t> extents = extentsOf(from.shape());
                              return cufft.transform({device,
                                                      {extents.begin() + 1, extents.end()},
                                                      extents[0],
                                                      typeOf(from).size == sizeof(double2)},
                                                     memory, sign);
                          });
}

} // namespace brook::algorithms
