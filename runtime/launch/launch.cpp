#include "launch/launch.h"

namespace brook::runtime {
namespace {

void mapWith(ArgumentBlock& block, const Candidate* candidate) {
    const codegen::Planner& planner = candidate ? candidate->code.planner() : block.planner();
    bool hasBegun = false;
    const auto launchOne = [&](const codegen::Launch& launch) {
        block.launch(launch, candidate);
        hasBegun = true;
    };
    try {
        planner.planMap(candidate ? candidate->variant : planner.choose(block.work()), block.work(),
                        std::cref(launchOne));
    } catch (const Failure& cause) {
        if (hasBegun) throw Interrupted(cause.what(), cause.code);
        throw;
    }
}

/// A candidate runs only the first stage.
void reduceWith(ArgumentBlock& block, const Candidate* candidate,
                const codegen::Launcher& runFirst) {
    const LoadedKernel& kernel = block.call().kernel();
    codegen::Work work = block.work();
    Buffer partials;
    for (bool isFirst = true; isFirst || work.header.length > 1; isFirst = false) {
        const codegen::Planner& planner = candidate ? candidate->code.planner() : block.planner();
        const codegen::Launch launch = planner.planReductionPass(candidate ? candidate->variant
                                                                 : isFirst ? planner.choose(work)
                                                                           : planner.merge(),
                                                                 work);
        const int64_t chunks = launch.header.chunks;
        const size_t bytes = chunks * work.header.resultCount * kernel.traits.partialBytes;
        Buffer next = chunks > 1 ? block.call().device().pool().take(bytes) : Buffer();
        block.setBuffer(kernel.layout.partialsIn(), partials.memory());
        block.setBuffer(kernel.layout.partialsOut(), next.memory());
        if (isFirst && runFirst)
            runFirst(launch);
        else
            block.launch(launch, std::exchange(candidate, nullptr));
        partials = std::move(next);
        work.header.length = chunks;
    }
}

} // namespace

void launchMap(ArgumentBlock& block) {
    if (!block.tuner().caresFor(block.work())) return mapWith(block, nullptr);
    block.tuner().run(block.work(), [&](const Candidate* candidate) { mapWith(block, candidate); });
}

void launchReduction(ArgumentBlock& block, const codegen::Launcher& runFirst) {
    if (runFirst || !block.tuner().caresFor(block.work()))
        return reduceWith(block, nullptr, runFirst);
    block.tuner().run(block.work(),
                      [&](const Candidate* candidate) { reduceWith(block, candidate, {}); });
}

} // namespace brook::runtime
