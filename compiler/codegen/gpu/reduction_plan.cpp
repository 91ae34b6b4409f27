#include "codegen/gpu/reduction_plan.h"

#include "codegen/gpu/target.h"

#include <algorithm>

namespace brook::gpu {

using namespace codegen;
using module::GpuPlaneReduction;
using module::GpuReduction;

namespace {

/// So many neighbouring elements make a warp's access coalesce. Swept against the GPU benchmarks,
/// whose card is an H100.
constexpr int coalescedElements = 32;

bool runsAreAligned(const GpuReduction& schedule, const Work& work) {
    return work.startAlignment % schedule.runLength == 0 &&
           (work.header.resultCount == 1 || work.header.length % schedule.runLength == 0);
}

bool slotsAreAligned(const GpuPlaneReduction& schedule, const Work& work) {
    return work.header.block[0] % schedule.valuesInSlot == 0 &&
           work.rowAlignment % schedule.valuesInSlot == 0;
}

} // namespace

bool canReduce(const GpuReduction& schedule, const Work& work) {
    return schedule.source != GpuReduction::Source::Runs ||
           (work.inputsAreDense && work.header.blocksAreRuns());
}

bool canReducePlane(const Work& work) {
    const LaunchHeader& header = work.header;
    // Its code counts in ints, and needs room for the idle slots of the last group.
    constexpr int64_t most = INT32_MAX - (1 << 16);
    return !work.resizes && header.length == int64_t{header.block[0]} * header.block[1] &&
           header.resultCount == int64_t{header.results[0]} * header.results[1] &&
           header.length <= most && header.resultCount <= most;
}

bool runsBeatPlane(const GpuReduction& runs, const GpuPlaneReduction& plane, const Work& work) {
    // Neighbouring threads' runs share cache lines, which the L1 cache must hold until all are
    // used.
    constexpr int mostRunBytes = 64;
    if (runs.inputBytes * runs.valuesPerThread > mostRunBytes && slotsAreAligned(plane, work))
        return false;
    constexpr int64_t longRun = 2048;
    const int64_t length = work.header.length;
    return runsAreAligned(runs, work) && (length % runs.valuesPerThread == 0 || length >= longRun);
}

void planReduction(Launch& launch, const GpuReduction& schedule, const Work& work) {
    LaunchHeader& header = launch.header;
    const bool resultsFirst = schedule.source == GpuReduction::Source::Blocks &&
                              header.block[0] < schedule.valuesPerThread &&
                              header.results[0] >= coalescedElements / 2;
    const int64_t threadsWanted = divideRoundingUp(header.length, schedule.valuesPerThread);
    const int groupBits = std::countr_zero(static_cast<unsigned>(launch.groupSize));
    const int bits =
        resultsFirst || !schedule.combinesInGroup ? 0 : bitsFor(threadsWanted, groupBits);
    header.chunks = divideRoundingUp(threadsWanted, int64_t{1} << bits);
    launch.grid[0] = divideRoundingUp(header.resultCount * header.chunks, launch.groupSize >> bits);
    launch.setParameters(GpuReduction::Parameters{.threadBits = bits,
                                                  .resultsFirst = resultsFirst,
                                                  .isAligned = runsAreAligned(schedule, work)});
}

void planReduction(Launch& launch, const GpuPlaneReduction& schedule, const Work& work) {
    LaunchHeader& header = launch.header;
    const int slotBits = bitsFor(int64_t{launch.groupSize} * schedule.slotsPerThread, INT32_MAX);
    const bool isNarrow = header.block[0] < schedule.valuesInSlot && header.block[1] > 1;
    const int64_t neighbours =
        std::min<int64_t>(coalescedElements / header.block[0], header.resultCount);
    const int resultBits = isNarrow ? bitsFor(neighbours, slotBits - 1) : 0;
    const int64_t slots = divideRoundingUp(header.length, schedule.valuesInSlot);
    const int chunkBits = bitsFor(slots, slotBits - resultBits);
    header.chunks = divideRoundingUp(slots, int64_t{1} << chunkBits);

    // Groups that run at the same time should read neighbouring memory.
    const int64_t batches =
        divideRoundingUp(header.resultCount, int64_t{1} << (slotBits - chunkBits));
    const bool resultsFirst = header.block[1] > 1;
    const auto innerGroups = static_cast<int32_t>(resultsFirst ? batches : header.chunks);
    launch.grid[0] = batches * header.chunks;
    launch.setParameters(GpuPlaneReduction::Parameters{
        .chunkBits = chunkBits,
        .resultBits = resultBits,
        .resultsFirst = resultsFirst,
        .innerGroups = innerGroups,
        .isAligned = slotsAreAligned(schedule, work),
        .reciprocals = {Ratio::of(1, header.block[0]), Ratio::of(1, header.results[0]),
                        Ratio::of(1, innerGroups)}});
}

} // namespace brook::gpu
