#include "device/cpu/cpu_code.h"

#include "base/failure.h"
#include "codegen/cpu/isa.h"
#include "device/cpu/machine_code.h"
#include "device/cpu/private_copies.h"

namespace brook::runtime {
namespace {

/// The newest that needs no more than `isa`, or null if the kernel is to run its scalar code. A
/// module file has no scalar code, so there `reference` takes the oldest instruction set.
const module::VectorCode* vectorCodeOf(const KernelSource& kernel, int isa) {
    const bool hasScalarCode = kernel.image->scalarCode;
    if (hasScalarCode && (isa == noIsa || !kernel.image->file->machineCode)) return nullptr;
#if defined(__x86_64__)
    for (int index = std::max(isa, 0); index >= 0; --index)
        for (const module::VectorCode& code : kernel.record->vectorCode)
            if (code.isa == cpu::isas[index].name) return &code;
#endif
    if (hasScalarCode) return nullptr;
    throw Failure(concat("the module of ", kernel.module->name, " has no code for this processor"),
                  BR_ERROR_NOT_SUPPORTED);
}

/// Intel's prefetchers stop at the end of each page. AMD's do better without our help.
int prefetchBytes() {
#if defined(__x86_64__)
    if (__builtin_cpu_is("intel")) return 2048;
#endif
    return 0;
}

} // namespace

CpuCode::CpuCode(const KernelSource& kernel, int isa, bool isThreaded, MemoryPool& pool)
    : CpuCode(kernel, vectorCodeOf(kernel, isa), isThreaded, pool) {}

CpuCode::CpuCode(const KernelSource& kernel, const module::VectorCode* vectors, bool isThreaded,
                 MemoryPool& pool)
    : kernel_(kernel), pool_(pool),
      hasAtomics_(contains(kernel.ir.body.body, ir::Op::AtomicScatter)),
      accumulators_(analysis::accumulatorsOf(kernel.ir)),
      planner_(vectors ? vectors->plan : kernel.record->scalar, kernel.traits,
               isThreaded ? threadCount() : 1, prefetchBytes()),
      stackBytes_((vectors ? vectors->plan : kernel.record->scalar).stackBytes),
      isThreaded_(isThreaded) {
    if (!vectors) {
        std::copy_n(kernel.image->scalarCode, kernel.record->scalar.variants.size(),
                    entries_.begin());
        return;
    }
    const char* code = kernel.image->file->machineCode;
    if (!code) code = placeMachineCode(kernel.module->machineCode);
    for (size_t index = 0; index < vectors->entries.size(); ++index)
        entries_[index] =
            reinterpret_cast<detail::CpuEntry>(const_cast<char*>(code) + vectors->entries[index]);
}

void CpuCode::launch(const codegen::Launch& launch, std::span<const std::byte> arguments,
                     std::span<const Memory> buffers) {
    if (hasAtomics_) return launchWithAtomics(launch, arguments, buffers);
    const detail::CpuEntry entry = entryOf(launch.variant);
    share(isThreaded_, itemsOf(launch), [&](int64_t begin, int64_t end, int /*thread*/) {
        const DefaultArithmetic arithmetic;
        entry(arguments.data(), buffers.data(), begin, end);
    });
}

void CpuCode::launchWithAtomics(const codegen::Launch& launch, std::span<const std::byte> arguments,
                                std::span<const Memory> buffers) {
    const Items items = itemsOf(launch);
    const bool isAlone = itemsInTask(isThreaded_, items) == items.count;
    PrivateCopies copies(kernel_,
                         std::span(accumulators_).first(isAlone ? 0 : accumulators_.size()),
                         {.header = launch.header, .arguments = arguments}, buffers, pool_);
    codegen::Launch exclusive = launch;
    exclusive.header.exclusiveBuffers = isAlone ? UINT32_MAX : copies.bufferBits();
    std::vector<std::byte> bytes(arguments.begin(), arguments.end());
    exclusive.writeTo(bytes);
    const detail::CpuEntry entry = entryOf(launch.variant);
    share(isThreaded_, items, [&](int64_t begin, int64_t end, int thread) {
        const DefaultArithmetic arithmetic;
        entry(bytes.data(), copies.buffersOf(thread), begin, end);
    });
    copies.join();
}

} // namespace brook::runtime
