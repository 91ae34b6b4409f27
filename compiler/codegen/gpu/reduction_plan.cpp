#include "codegen/gpu/reduction_plan.h"

#include "codegen/gpu/target.h"

#include <algorithm>

namespace brook::gpu {

using namespace codegen;
using module::GpuReduction;
using module::GpuSlotReduction;

namespace {

/// So many neighbouring elements make a warp's access coalesce. Swept against the GPU benchmarks,
/// whose card is an H100.
constexpr int coalescedElements = 32;

bool runsAreAligned(const GpuReduction& schedule, const Work& work) {
    return work.startAlignment % schedule.runLength == 0 &&
           (work.header.resultCount == 1 || work.header.length % schedule.runLength == 0);
}

bool slotsAreAligned(const GpuSlotReduction& schedule, const Work& work) {
    return work.header.block[0] % schedule.valuesInSlot == 0 &&
           work.rowAlignment % schedule.valuesInSlot == 0;
}

} // namespace

bool canReduce(const GpuReduction& schedule, const Work& work) {
    return schedule.source != GpuReduction::Source::Runs ||
           (work.inputsAreDense && work.header.blocksAreRuns());
}

bool canReduce(const GpuSlotReduction& schedule, const Work& work) {
    const LaunchHeader& header = work.header;
    // Its code counts in ints, and needs room for the idle slots of the last group.
    constexpr int64_t most = INT32_MAX - (1 << 16);
    const bool isPlane = (!work.repeatsAlongX || slotsAreAligned(schedule, work)) &&
                         header.block[2] == 1 && header.block[3] == 1 && header.first[2] == 0 &&
                         header.first[3] == 0 &&
                         header.resultCount == int64_t{header.results[0]} * header.results[1];
    return !work.resizes && (isPlane || !schedule.isPlane) &&
           header.start + header.length <= most && header.resultCount <= most;
}

bool runsBeatPlane(const GpuReduction& runs, const GpuSlotReduction& plane, const Work& work) {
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

void planReduction(Launch& launch, const GpuSlotReduction& schedule, const Work& work) {
    LaunchHeader& header = launch.header;
    const int slotBits = bitsFor(int64_t{launch.groupSize} * schedule.slotsPerThread, INT32_MAX);
    const bool hasRows = header.length > header.block[0];
    const bool isNarrow = header.block[0] < schedule.valuesInSlot && hasRows;
    const int64_t neighbours =
        std::min<int64_t>(coalescedElements / header.block[0], header.resultCount);
    const int resultBits = isNarrow ? bitsFor(neighbours, slotBits - 1) : 0;
    const int64_t slots = divideRoundingUp(header.length, schedule.valuesInSlot);
    const int chunkBits = bitsFor(slots, slotBits - resultBits);
    header.chunks = divideRoundingUp(slots, int64_t{1} << chunkBits);

    // Groups that run at the same time should read neighbouring memory.
    const int64_t batches =
        divideRoundingUp(header.resultCount, int64_t{1} << (slotBits - chunkBits));
    launch.grid[0] = batches * header.chunks;
    GpuSlotReduction::Parameters parameters{
        .chunkBits = chunkBits,
        .resultBits = resultBits,
        .resultsFirst = hasRows,
        .innerGroups = static_cast<int32_t>(hasRows ? batches : header.chunks),
        .isAligned = slotsAreAligned(schedule, work)};
    const std::array divisors{header.block[0],       header.block[1],   header.block[2],
                              header.results[0],     header.results[1], header.results[2],
                              parameters.innerGroups};
    // This is exact for every dividend below 2^31.
    for (size_t index = 0; index < divisors.size(); ++index) {
        const int shift = 31 + bitsFor(divisors[index], INT32_MAX);
        parameters.shifts[index] = static_cast<uint8_t>(shift);
        parameters.multipliers[index] =
            static_cast<uint32_t>((uint64_t{1} << shift) / divisors[index] + 1);
    }
    launch.setParameters(parameters);
}

} // namespace brook::gpu
