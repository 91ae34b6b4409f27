#include "launch/launch.h"

namespace brook::runtime {

void launchMap(ArgumentBlock& block) {
    const codegen::Planner& planner = block.planner();
    bool hasBegun = false;
    try {
        planner.planMap(planner.choose(block.work()), block.work(),
                        [&](const codegen::Launch& launch) {
                            block.launch(launch);
                            hasBegun = true;
                        });
    } catch (const Failure& cause) {
        if (hasBegun) throw Interrupted(cause.what(), cause.code);
        throw;
    }
}

void launchReduction(ArgumentBlock& block, const codegen::Launcher& runFirst) {
    const LoadedKernel& kernel = block.call().kernel();
    const codegen::Planner& planner = block.planner();
    codegen::Work work = block.work();
    Buffer partials;
    for (bool isFirst = true; isFirst || work.header.length > 1; isFirst = false) {
        const codegen::Launch launch =
            planner.planReductionPass(isFirst ? planner.choose(work) : planner.merge(), work);
        const int64_t chunks = launch.header.chunks;
        const size_t bytes = chunks * work.header.resultCount * kernel.traits.partialBytes;
        Buffer next = chunks > 1 ? block.call().device().pool().take(bytes) : Buffer();
        block.setBuffer(kernel.layout.partialsIn(), partials.memory());
        block.setBuffer(kernel.layout.partialsOut(), next.memory());
        if (isFirst && runFirst)
            runFirst(launch);
        else
            block.launch(launch);
        partials = std::move(next);
        work.header.length = chunks;
    }
}

} // namespace brook::runtime
