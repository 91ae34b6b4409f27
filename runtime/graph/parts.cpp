#include "graph/parts.h"

#include "device/cpu/cpu_code.h"

#include <sys/mman.h>
#include <unistd.h>

namespace brook::runtime::graph {

Reservations::Reservation Reservations::take(size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (kept_.use_count() == 1 && keptBytes_ >= bytes) return kept_;
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) return nullptr;
    keptBytes_ = bytes;
    return kept_ = {static_cast<char*>(memory), [bytes](char* start) { munmap(start, bytes); }};
}

int64_t scratchBytesOfCore() {
    static const int64_t cacheBytes = std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 512L << 10);
    return cacheBytes / 2;
}

void runParts(const Group& group, Device& device, const char* schedule, int64_t count,
              const std::function<void(int64_t, int)>& runPart) {
    constexpr size_t ownStackBytes = 64 << 10;
    size_t stackBytes = 0;
    for (const Member& member : group.members)
        stackBytes =
            std::max(stackBytes,
                     static_cast<const CpuCode&>(member.node->kernel.codeOn(device)).stackBytes());
    device.countLaunch();
    const observe::Span span(device, [&] {
        observe::Work work = group.describe();
        work.label.schedule = schedule;
        return work;
    });
    runTasks(count, stackBytes + ownStackBytes, [&](int64_t part, int thread) {
        const DefaultArithmetic arithmetic;
        runPart(part, thread);
    });
}

void runOnThisThread(ArgumentBlock& block, bool staysInCache) {
    const auto& code = static_cast<const CpuCode&>(block.code());
    const LoadedKernel& kernel = block.call().kernel();
    const auto run = [&](const codegen::Launch& launch) {
        code.entryOf(launch.variant)(block.bytesFor(launch).data(), block.buffers().data(), 0,
                                     launch.grid[0]);
    };
    codegen::Work work = block.work();
    work.isSerial = true;
    work.staysInCache = staysInCache;
    codegen::Variant variant = code.planner().choose(work);
    if (!kernel.traits.isReduction) return code.planner().planMap(variant, work, std::cref(run));
    std::vector<std::byte> earlier;
    do {
        const codegen::Launch launch =
            code.planner().planReductionPass(std::exchange(variant, code.planner().merge()), work);
        work.header.length = launch.header.chunks;
        std::vector<std::byte> partials(work.header.length * work.header.resultCount *
                                        kernel.traits.partialBytes);
        block.setBuffer(kernel.layout.partialsIn(), earlier.data());
        block.setBuffer(kernel.layout.partialsOut(), partials.data());
        run(launch);
        earlier = std::move(partials);
    } while (work.header.length > 1);
}

} // namespace brook::runtime::graph
