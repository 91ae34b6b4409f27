#include "device/cpu/cpu_code.h"

#include "codegen/cpu/isa.h"
#include "device/cpu/stack_bound.h"
#include "device/cpu/tasks.h"

namespace brook::runtime {
namespace {

/// Checks the last variant, since an instruction set with vector code may lack the faster ones.
bool hasVectorCode(const detail::KernelImage& image, int isa) {
    return isa != noIsa && image.cpuCode[image.cpuCodeCount - 1].vector[isa];
}

/// Intel's prefetchers stop at the end of each page. AMD's do better without our help.
int prefetchBytes() {
#if defined(__x86_64__)
    if (__builtin_cpu_is("intel")) return 2048;
#endif
    return 0;
}

} // namespace

CpuCode::CpuCode(const KernelSource& kernel, int isa, bool isThreaded)
    : planner_(kernel.ir, hasVectorCode(*kernel.image, isa) ? cpu::isas[isa].registerBits : 0,
               isThreaded ? threadCount() : 1, prefetchBytes()),
      stackBytes_(stackBytesOf(kernel.ir, planner_, hasVectorCode(*kernel.image, isa))),
      isThreaded_(isThreaded) {
    const detail::KernelImage& image = *kernel.image;
    for (const detail::CpuCode& code : std::span(image.cpuCode, image.cpuCodeCount))
        entries_[code.variant] = hasVectorCode(image, isa) ? code.vector[isa] : code.scalar;
}

void CpuCode::launch(const codegen::Launch& launch, std::span<const std::byte> arguments,
                     std::span<const Memory> buffers) {
    const detail::CpuEntry entry = entryOf(launch.variant);
    share(isThreaded_, {launch.grid[0], launch.itemCost, launch.grain, stackBytes_},
          [&](int64_t begin, int64_t end, int /*thread*/) {
              const DefaultArithmetic arithmetic;
              entry(arguments.data(), buffers.data(), begin, end);
          });
}

} // namespace brook::runtime
