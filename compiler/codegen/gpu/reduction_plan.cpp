#include "codegen/gpu/reduction_plan.h"

namespace brook::gpu {

using namespace codegen;

namespace {

constexpr int mostPartialBytes = 16384;
/// So many neighbouring elements make a warp's access efficient.
constexpr int coalescedElements = 32;

bool runsAreAligned(const Traits& traits, const Work& work) {
    const int length = runLengthOf(traits);
    return work.startAlignment % length == 0 &&
           (work.header.resultCount == 1 || work.header.length % length == 0);
}

bool slotsAreAligned(const Work& work) {
    return work.header.block[0] % valuesInSlot == 0 && work.rowAlignment % valuesInSlot == 0;
}

void planPlane(Launch& launch, const Target& target) {
    LaunchHeader& header = launch.header;
    const int slotBits = bitsFor(int64_t{target.groupSize} * slotsPerThread, INT32_MAX);
    const bool isNarrow = header.block[0] < valuesInSlot && header.block[1] > 1;
    const int64_t neighbours =
        std::min<int64_t>(coalescedElements / header.block[0], header.resultCount);
    const int resultBits = isNarrow ? bitsFor(neighbours, slotBits - 1) : 0;
    const int64_t slots = divideRoundingUp(header.length, valuesInSlot);
    const int chunkBits = bitsFor(slots, slotBits - resultBits);
    header.threadBits = {chunkBits, resultBits};
    header.chunks = divideRoundingUp(slots, int64_t{1} << chunkBits);

    // Groups that run at the same time should read neighbouring memory.
    const int64_t batches =
        divideRoundingUp(header.resultCount, int64_t{1} << (slotBits - chunkBits));
    header.resultsFirst = header.block[1] > 1;
    header.innerGroups = static_cast<int32_t>(header.resultsFirst ? batches : header.chunks);
    header.reciprocals = {Ratio::of(1, header.block[0]), Ratio::of(1, header.results[0]),
                          Ratio::of(1, header.innerGroups)};
    launch.grid[0] = batches * header.chunks;
}

} // namespace

bool combinesInGroup(const Traits& traits, const Target& target) {
    return traits.partialBytes * target.groupSize <= mostPartialBytes;
}

int runLengthOf(const Traits& traits) { return std::min(traits.run, traits.valuesPerThread); }

std::vector<Variant> reductionVariants(const Traits& traits, const Target& target) {
    std::vector<Variant> variants;
    if (traits.isStreaming && !traits.usesPosition) variants.push_back(Variant::ReduceRuns);
    if (traits.isStreaming &&
        traits.partialBytes * target.groupSize * slotsPerThread <= mostPartialBytes)
        variants.push_back(Variant::ReducePlane);
    variants.push_back(Variant::ReduceBlocks);
    variants.push_back(Variant::Merge);
    return variants;
}

bool canReduce(Variant variant, const Work& work) {
    const LaunchHeader& header = work.header;
    if (variant == Variant::ReduceRuns) return work.inputsAreDense && header.blocksAreRuns();
    if (variant != Variant::ReducePlane) return variant == Variant::ReduceBlocks;
    // It counts in ints, with room for the idle slots of the last group.
    constexpr int64_t most = INT32_MAX - (1 << 16);
    return !work.resizes && header.length == int64_t{header.block[0]} * header.block[1] &&
           header.resultCount == int64_t{header.results[0]} * header.results[1] &&
           header.length <= most && header.resultCount <= most;
}

bool runsBeatPlane(const Traits& traits, const Work& work) {
    // Neighbouring threads' runs share lines, which the first cache must hold until all are used.
    constexpr int mostRunBytes = 64;
    if (traits.inputBytes * traits.valuesPerThread > mostRunBytes && slotsAreAligned(work))
        return false;
    constexpr int64_t longRun = 2048;
    const int64_t length = work.header.length;
    return runsAreAligned(traits, work) &&
           (length % traits.valuesPerThread == 0 || length >= longRun);
}

Launch planReduction(Variant variant, const Traits& traits, const Target& target,
                     const Work& work) {
    Launch launch{.variant = variant, .header = work.header, .groupSize = target.groupSize};
    if (variant == Variant::ReducePlane) {
        planPlane(launch, target);
        launch.header.isAligned = slotsAreAligned(work);
        return launch;
    }
    LaunchHeader& header = launch.header;
    header.isAligned = runsAreAligned(traits, work);
    header.resultsFirst = variant == Variant::ReduceBlocks &&
                          header.block[0] < traits.valuesPerThread &&
                          header.results[0] >= coalescedElements / 2;
    const int64_t threadsWanted = divideRoundingUp(header.length, traits.valuesPerThread);
    const bool isAlone = header.resultsFirst || !combinesInGroup(traits, target);
    const int bits = isAlone ? 0 : bitsFor(threadsWanted, target.groupBits());
    header.threadBits[0] = bits;
    header.chunks = divideRoundingUp(threadsWanted, int64_t{1} << bits);
    launch.grid[0] = divideRoundingUp(header.resultCount * header.chunks, target.groupSize >> bits);
    return launch;
}

} // namespace brook::gpu
