#include "cpu/cpu_device.h"

#include "back_ends.h"
#include "failure.h"
#include "loaded_kernel.h"
#include "mapping/task_plan.h"
#include "simd/isa.h"

#include <algorithm>
#include <cfenv>
#include <cstdlib>
#include <cstring>
#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace brook::runtime {
namespace {

constexpr int noIsa = -1;
constexpr int64_t pageBytes = 4096;
constexpr size_t hugePageBytes = size_t{2} << 20;
/// Roughly the instructions that pay for waking another thread.
constexpr int64_t costOfTask = int64_t{1} << 17;
/// More tasks than threads even out work whose cost varies.
constexpr int64_t tasksPerThread = 32;

/// IEEE's defaults, whatever a library built with -ffast-math has done to the thread.
class DefaultArithmetic {
public:
    DefaultArithmetic(const DefaultArithmetic&) = delete;
    DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
#if defined(__x86_64__)
    DefaultArithmetic() { _mm_setcsr(_MM_MASK_MASK); }
    ~DefaultArithmetic() { _mm_setcsr(saved_); }

private:
    unsigned saved_ = _mm_getcsr();
#else
    DefaultArithmetic() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~DefaultArithmetic() { std::fesetenv(&saved_); }

private:
    std::fenv_t saved_;
#endif
};

/// Calls `body` for ranges that together make up `count` items of this cost each.
template <typename Body>
void share(bool isThreaded, int64_t count, int64_t itemCost, int64_t grain, const Body& body) {
    if (count <= costOfTask && count * itemCost <= costOfTask) return body(0, count);
    const int64_t threads = isThreaded ? omp_get_max_threads() : 1;
    const int64_t itemsWorthTask = mapping::divideRoundingUp(costOfTask, itemCost);
    int64_t step =
        std::max(itemsWorthTask, mapping::divideRoundingUp(count, threads * tasksPerThread));
    if (count >= grain * threads) step = mapping::divideRoundingUp(step, grain) * grain;
    if (threads == 1 || count <= step) {
        body(0, count);
        return;
    }
#pragma omp parallel for schedule(dynamic)
    for (int64_t begin = 0; begin < count; begin += step)
        body(begin, std::min(begin + step, count));
}

/// The last variant is there for every instruction set, or for none.
bool hasVectorCode(const detail::KernelImage& image, int isa) {
    return isa != noIsa && image.cpuCode[image.cpuCodeCount - 1].vector[isa];
}

class CpuCode final : public DeviceCode {
public:
    CpuCode(const LoadedKernel& kernel, int isa, bool isThreaded)
        : planner_(kernel.ir, hasVectorCode(kernel.image, isa) ? simd::isas[isa].registerBits : 0,
                   isThreaded ? omp_get_max_threads() : 1),
          isThreaded_(isThreaded) {
        const detail::KernelImage& image = kernel.image;
        for (const detail::CpuCode& code : std::span(image.cpuCode, image.cpuCodeCount))
            entries_[code.variant] = hasVectorCode(image, isa) ? code.vector[isa] : code.scalar;
    }

    const mapping::Planner& planner() const override { return planner_; }

    void launch(const mapping::Launch& launch, std::span<const std::byte> arguments,
                std::span<const Memory> buffers) override {
        const detail::CpuEntry entry = entries_[static_cast<size_t>(launch.variant)];
        share(isThreaded_, launch.grid[0], launch.itemCost, launch.grain,
              [&](int64_t begin, int64_t end) {
                  const DefaultArithmetic arithmetic;
                  entry(arguments.data(), buffers.data(), begin, end);
              });
    }

private:
    mapping::TaskPlanner planner_;
    std::array<detail::CpuEntry, mapping::variantCount> entries_{};
    bool isThreaded_;
};

size_t hostMemoryBytes() {
    return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

class CpuDevice final : public Device {
public:
    CpuDevice(std::string_view backEnd, std::string_view model, int isa, bool isThreaded)
        : Device(backEnd, model, hostMemoryBytes()), isa_(isa), isThreaded_(isThreaded) {}

    bool isGpu() const override { return false; }

    std::unique_ptr<DeviceCode> load(const LoadedKernel& kernel) override {
        return std::make_unique<CpuCode>(kernel, isa_, isThreaded_);
    }

    Memory allocate(size_t bytes) override {
        const bool isLarge = bytes >= 2 * hugePageBytes;
        Memory memory = nullptr;
        if (posix_memalign(&memory, isLarge ? hugePageBytes : 64, bytes) != 0)
            throw OutOfMemory("the system refused");
        if (isLarge) madvise(memory, bytes, MADV_HUGEPAGE);
        return memory;
    }

    void release(Memory memory, size_t /*bytes*/) noexcept override { std::free(memory); }

    void zero(Memory memory, size_t bytes) override {
        share(isThreaded_, static_cast<int64_t>(bytes), 1, pageBytes,
              [&](int64_t begin, int64_t end) {
                  std::memset(static_cast<char*>(memory) + begin, 0, end - begin);
              });
    }

    void copy(const Rows& to, const Rows& from, size_t rowBytes, size_t rowCount) override {
        share(isThreaded_, static_cast<int64_t>(rowBytes * rowCount), 1, pageBytes,
              [&](size_t begin, size_t end) {
                  while (begin < end) {
                      const size_t row = begin / rowBytes;
                      const size_t column = begin % rowBytes;
                      const size_t bytes = std::min(rowBytes - column, end - begin);
                      const auto at = [&](const Rows& rows) {
                          return static_cast<char*>(rows.memory) + rows.offset + row * rows.pitch +
                                 column;
                      };
                      std::memcpy(at(to), at(from), bytes);
                      begin += bytes;
                  }
              });
    }

    void finish() override {}
    bool isIdle() override { return true; }

private:
    int isa_;
    bool isThreaded_;
};

int bestIsa() {
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (__builtin_cpu_supports("x86-64-v4")) return 2;
    return __builtin_cpu_supports("x86-64-v3") ? 1 : 0;
#else
    return noIsa;
#endif
}

int chosenIsa() {
    const std::string_view name = environment("BRT_CPU_ISA");
    if (name.empty()) return bestIsa();
    const auto usable = std::span(simd::isas).first(bestIsa() + 1);
    const auto found = std::ranges::find(usable, name, &simd::Isa::name);
    if (found == usable.end())
        throw Failure(concat("BRT_CPU_ISA is '", name, "', but this processor has only ",
                             join(usable, ", ", [](const simd::Isa& isa) { return isa.name; })));
    return static_cast<int>(found - usable.begin());
}

} // namespace

Devices findCpuDevices() {
    const int isa = chosenIsa();
    const std::string_view level = isa == noIsa ? "scalar code" : simd::isas[isa].name;
    return {new CpuDevice("cpu", concat(level, ", ", counted(omp_get_max_threads(), "thread")), isa,
                          true)};
}

Devices findReferenceDevices() { return {new CpuDevice("reference", "scalar C++", noIsa, false)}; }

} // namespace brook::runtime
