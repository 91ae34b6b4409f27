#include "launch/launch.h"

#include "launch/compound_device.h"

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

/// Gives the partial results that `run` leaves, or none after the last stage.
Buffer runStage(ArgumentBlock& block, const codegen::Launch& launch, const Buffer& earlier,
                const codegen::Launcher& run) {
    const LoadedKernel& kernel = block.call().kernel();
    const int64_t chunks = launch.header.chunks;
    const size_t bytes = chunks * launch.header.resultCount * kernel.traits.partialBytes;
    Buffer partials = chunks > 1 ? block.call().device().pool().take(bytes) : Buffer();
    block.setBuffer(kernel.layout.partialsIn(), earlier.memory());
    block.setBuffer(kernel.layout.partialsOut(),
                    chunks == 1 && launch.header.keepsPartials
                        ? block.buffers()[kernel.layout.bufferOf(kernel.ir.resultParameter())]
                        : partials.memory());
    run(launch);
    return partials;
}

/// A candidate runs only the first stage.
void reduceWith(ArgumentBlock& block, const Candidate* candidate,
                const codegen::Launcher& runFirst) {
    const codegen::Planner& planner = candidate ? candidate->code.planner() : block.planner();
    const codegen::Launch first = planner.planReductionPass(
        candidate ? candidate->variant : planner.choose(block.work()), block.work());
    const auto launchOne = [&](const codegen::Launch& launch) { block.launch(launch, candidate); };
    Buffer partials = runStage(block, first, {}, runFirst ? runFirst : std::cref(launchOne));
    try {
        if (first.header.chunks > 1) mergePartials(block, std::move(partials), first.header.chunks);
    } catch (const Failure& cause) {
        // The first stage of a fused reduction may have updated streams in place.
        throw Interrupted(cause.what(), cause.code);
    }
}

} // namespace

void launchMap(ArgumentBlock& block) {
    if (!block.tuner().caresFor(block.work())) return mapWith(block, nullptr);
    block.tuner().run(block.work(), [&](const Candidate* candidate) { mapWith(block, candidate); });
}

void mergePartials(ArgumentBlock& block, Buffer partials, int64_t count) {
    codegen::Work work = block.work();
    const auto launchOne = [&](const codegen::Launch& launch) { block.launch(launch); };
    do {
        work.header.length = count;
        const codegen::Launch launch =
            block.planner().planReductionPass(block.planner().merge(), work);
        partials = runStage(block, launch, partials, std::cref(launchOne));
        count = launch.header.chunks;
    } while (count > 1);
}

void launchReduction(ArgumentBlock& block, const codegen::Launcher& runFirst) {
    if (runFirst || !block.tuner().caresFor(block.work()))
        return reduceWith(block, nullptr, runFirst);
    block.tuner().run(block.work(),
                      [&](const Candidate* candidate) { reduceWith(block, candidate, {}); });
}

void launchCall(Call& call, const Positions& positions) {
    if (call.device().isCompound())
        return static_cast<CompoundDevice&>(call.device()).run(call, positions);
    ArgumentBlock block(call, positions);
    launchCall(block);
}

} // namespace brook::runtime
