#include "device/cpu/cpu_device.h"

#include "base/failure.h"
#include "codegen/cpu/isa.h"
#include "device/back_ends.h"
#include "device/cpu/cpu_code.h"
#include "device/cpu/tasks.h"
#include "support/environment.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace brook::runtime {
namespace {

constexpr int64_t bytesInPage = 4096;
constexpr size_t hugePageBytes = size_t{2} << 20;

bool isLarge(size_t bytes) { return bytes >= 2 * hugePageBytes; }

/// Where a large block starts in its first huge page. If all started alike, the same element of
/// each would fall in one set of the caches, and a load would wait for a store to another block.
size_t nextColour() {
    constexpr size_t step = bytesInPage + 5 * size_t{256};
    static std::atomic<size_t> count = 0;
    return count++ % 16 * step;
}

/// The system gives a page its memory when it is first written.
class Mapping final : public SparseMemory {
public:
    explicit Mapping(size_t bytes)
        : offset_(nextColour()), bytes_(hugePageBytes + offset_ + bytes),
          start_(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
        if (start_ == MAP_FAILED) throw OutOfMemory("the system refused");
        offset_ += -std::bit_cast<size_t>(start_) % hugePageBytes;
    }
    Mapping(const Mapping&) = delete;
    ~Mapping() override { munmap(start_, bytes_); }

    Memory memory() const override { return static_cast<char*>(start_) + offset_; }
    void commit(size_t offset, size_t bytes) override {
        // A thin halo should not take a huge page, so only those are asked for that it mostly
        // fills.
        const auto nearestPage = [&](size_t at) {
            const size_t address = std::bit_cast<size_t>(memory()) + at;
            const size_t last = (std::bit_cast<size_t>(start_) + bytes_) / hugePageBytes;
            return std::min((address + hugePageBytes / 2) / hugePageBytes, last) * hugePageBytes;
        };
        const size_t first = nearestPage(offset);
        if (bytes >= hugePageBytes)
            madvise(std::bit_cast<void*>(first), nearestPage(offset + bytes) - first,
                    MADV_HUGEPAGE);
    }

private:
    size_t offset_;
    size_t bytes_;
    void* start_;
};

class CpuDevice final : public Device {
public:
    CpuDevice(std::string_view backEnd, std::string_view model, int isa, bool isThreaded)
        : Device(backEnd, model, hostMemoryBytes(), /*hasDriver=*/false), isa_(isa),
          isThreaded_(isThreaded) {}

    detail::MemoryKind memoryKind() const override { return detail::HostMemory; }
    bool isGpu() const override { return false; }
    int poolThreads() const override { return isThreaded_ ? threadCount() : 0; }
    // A thread could spin on the very core that the other needs.
    bool letsGroupsWait() const override { return !isThreaded_; }
    // Under a debugger, `reference` runs each call where it stands.
    FusionMethod fusionMethod() const override {
        return isThreaded_ ? FusionMethod::SmallBlocks : FusionMethod::None;
    }

    std::unique_ptr<DeviceCode> load(const KernelSource& kernel) override {
        return std::make_unique<CpuCode>(kernel, isa_, isThreaded_, pool());
    }

    Memory allocate(size_t bytes) override {
        const size_t offset = isLarge(bytes) ? nextColour() : 0;
        Memory memory = nullptr;
        if (bytes > SIZE_MAX - offset ||
            posix_memalign(&memory, isLarge(bytes) ? hugePageBytes : 64, offset + bytes) != 0)
            throw OutOfMemory("the system refused");
        if (isLarge(bytes)) madvise(memory, offset + bytes, MADV_HUGEPAGE);
        return static_cast<char*>(memory) + offset;
    }

    void release(Memory memory, size_t bytes) noexcept override {
        const size_t offset = isLarge(bytes) ? std::bit_cast<size_t>(memory) % hugePageBytes : 0;
        std::free(static_cast<char*>(memory) - offset);
    }

    void zero(Memory memory, size_t bytes) override {
        share(isThreaded_, {static_cast<int64_t>(bytes), 1, bytesInPage},
              [&](int64_t begin, int64_t end, int /*thread*/) {
                  std::memset(static_cast<char*>(memory) + begin, 0, end - begin);
              });
    }

    void copy(const Rows& to, const Rows& from, size_t rowBytes, size_t rowCount) override {
        share(isThreaded_, {static_cast<int64_t>(rowBytes * rowCount), 1, bytesInPage},
              [&](size_t begin, size_t end, int /*thread*/) {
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

    size_t pageBytes() override { return bytesInPage; }
    std::unique_ptr<SparseMemory> reserve(size_t bytes) override {
        return std::make_unique<Mapping>(bytes);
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
    const std::string_view name = environment(Env::BRT_CPU_ISA);
    if (name.empty()) return bestIsa();
    const auto usable = std::span(cpu::isas).first(bestIsa() + 1);
    const auto found = std::ranges::find(usable, name, &cpu::Isa::name);
    if (found == usable.end())
        throw Failure(concat("BRT_CPU_ISA is '", name, "', but this processor has only ",
                             join(usable, ", ", [](const cpu::Isa& isa) { return isa.name; })));
    return static_cast<int>(found - usable.begin());
}

} // namespace

size_t hostMemoryBytes() {
    return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

Devices findCpuDevices() {
    const int isa = chosenIsa();
    const std::string_view level = isa == noIsa ? "scalar code" : cpu::isas[isa].name;
    return {new CpuDevice("cpu", concat(level, ", ", counted(threadCount(), "thread")), isa, true)};
}

Devices findReferenceDevices() { return {new CpuDevice("reference", "scalar C++", noIsa, false)}; }

} // namespace brook::runtime
