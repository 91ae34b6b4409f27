#include "gpu/grid_plan.h"

#include <algorithm>
#include <bit>

namespace brook::gpu {

using namespace mapping;

namespace {

/// CUDA's limit on the groups along y and z, which OpenCL drivers for the same cards share.
constexpr int64_t maxGroups = 65535;
/// Below this many positions, four for each thread would leave a GPU idle.
constexpr int64_t fewestWidePositions = int64_t{1} << 16;

/// The bits that number `count` things, or `available` if those are fewer.
int bitsFor(int64_t count, int available) {
    return std::min(static_cast<int>(std::bit_width(static_cast<uint64_t>(count - 1))), available);
}

int bitsOfGroup(const Target& target) {
    return std::countr_zero(static_cast<unsigned>(target.groupSize));
}

bool hasRunsVariant(const Traits& traits) { return traits.isStreaming && !traits.usesPosition; }

/// Whether each result's values lie one after another in a dense input.
bool blocksAreRuns(const LaunchHeader& header) {
    bool isPastSplit = false;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension) {
        if (isPastSplit && header.block[dimension] > 1) return false;
        isPastSplit |= header.results[dimension] > 1;
    }
    return true;
}

} // namespace

std::vector<Variant> variantsOf(const ir::Kernel& kernel, const Traits& traits) {
    if (kernel.isReduction()) {
        if (hasRunsVariant(traits))
            return {Variant::ReduceRuns, Variant::ReduceBlocks, Variant::Merge};
        return {Variant::ReduceBlocks, Variant::Merge};
    }
    if (traits.groupSize > 0) return {Variant::Grouped};
    if (traits.isStreaming) return {Variant::General, Variant::Plane, Variant::Wide};
    return {Variant::General, Variant::Plane};
}

bool combinesInGroup(const Traits& traits, const Target& target) {
    constexpr int sharedBytes = 16384;
    return traits.partialBytes * target.groupSize <= sharedBytes;
}

void GridPlanner::cover(Variant variant, const LaunchHeader& box, const Launcher& run) const {
    const auto span = [&](int dimension) {
        return int64_t{box.end[dimension]} - box.first[dimension];
    };
    if (span(0) == 0) return;
    const int64_t threadsAlongX = span(0) / (variant == Variant::Wide ? wideFactor : 1);
    const int groupBits = bitsOfGroup(target_);
    const int xBits = bitsFor(threadsAlongX, groupBits);
    const int yBits =
        variant == Variant::General ? bitsFor(span(1), groupBits - xBits) : groupBits - xBits;
    const int zBits = groupBits - xBits - yBits;
    const int64_t depthGroups = std::min(divideRoundingUp(span(2), int64_t{1} << zBits), maxGroups);

    Launch launch{.variant = variant, .header = box, .groupSize = target_.groupSize};
    LaunchHeader& header = launch.header;
    header.threadBits = {xBits, yBits};
    header.depthGroups = static_cast<int32_t>(depthGroups);
    header.depthReciprocal = (int64_t{1} << 32) / depthGroups + 1;
    const auto forEachPiece = [&](int dimension, int64_t limit, const auto& body) {
        for (int64_t first = box.first[dimension]; first < box.end[dimension]; first += limit) {
            const int64_t count = std::min(limit, box.end[dimension] - first);
            header.first[dimension] = static_cast<int32_t>(first);
            header.end[dimension] = static_cast<int32_t>(first + count);
            body(count);
        }
    };
    forEachPiece(3, maxGroups / depthGroups, [&](int64_t volumes) {
        forEachPiece(2, depthGroups << zBits, [&](int64_t /*planes*/) {
            forEachPiece(1, maxGroups << yBits, [&](int64_t rows) {
                launch.grid = {divideRoundingUp(threadsAlongX, int64_t{1} << xBits),
                               divideRoundingUp(rows, int64_t{1} << yBits), depthGroups * volumes};
                run(launch);
            });
        });
    });
}

void GridPlanner::planMap(const Traits& traits, const Work& work, const Launcher& run) const {
    LaunchHeader box = work.header;
    if (traits.groupSize > 0) {
        run({Variant::Grouped,
             box,
             {divideRoundingUp(box.positionCount(), traits.groupSize), 1, 1},
             traits.groupSize});
        return;
    }
    if (work.resizes || box.end[2] > 1 || box.end[3] > 1) {
        cover(Variant::General, box, run);
        return;
    }
    const int32_t width = box.end[0] - box.first[0];
    const int64_t positions = int64_t{width} * (box.end[1] - box.first[1]);
    if (traits.isStreaming && work.rowsAreAligned && box.first[0] % wideFactor == 0 &&
        positions >= fewestWidePositions) {
        LaunchHeader wide = box;
        wide.end[0] -= width % wideFactor;
        cover(Variant::Wide, wide, run);
        box.first[0] = wide.end[0];
    }
    cover(Variant::Plane, box, run);
}

Launch GridPlanner::planReductionPass(const Traits& traits, const Work& work, bool isFirst) const {
    constexpr int coalescedResults = 16;
    Launch launch{.variant = Variant::Merge, .header = work.header, .groupSize = target_.groupSize};
    LaunchHeader& header = launch.header;
    if (isFirst) {
        const bool isRuns = hasRunsVariant(traits) && work.inputsAreDense && blocksAreRuns(header);
        launch.variant = isRuns ? Variant::ReduceRuns : Variant::ReduceBlocks;
        header.isAligned =
            work.rowsAreAligned && (header.resultCount == 1 || header.length % wideFactor == 0);
        header.resultsFirst = !isRuns && header.block[0] < traits.valuesPerThread &&
                              header.results[0] >= coalescedResults;
    }
    const int64_t threadsWanted = divideRoundingUp(header.length, traits.valuesPerThread);
    const bool isAlone = header.resultsFirst || !combinesInGroup(traits, target_);
    const int bits = isAlone ? 0 : bitsFor(threadsWanted, bitsOfGroup(target_));
    header.threadBits[0] = bits;
    header.chunks = divideRoundingUp(threadsWanted, int64_t{1} << bits);
    launch.grid[0] =
        divideRoundingUp(header.resultCount * header.chunks, target_.groupSize >> bits);
    return launch;
}

} // namespace brook::gpu
