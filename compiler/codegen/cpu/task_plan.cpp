#include "codegen/cpu/task_plan.h"
#include "codegen/common/groups.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace brook::codegen {

int valuesPerPiece(const Traits& traits) {
    return static_cast<int>(std::bit_floor(std::clamp(4096U / traits.partialBytes, 32U, 1024U)));
}

int valuesPerRun(const Traits& traits) {
    return valuesPerPiece(traits) * (traits.isStreaming ? 16 : 1);
}

TaskPlanner::TaskPlanner(const ir::Kernel& kernel, int registerBits, int threads, int prefetchBytes)
    : kernel_(kernel), traits_(kernel), layout_(kernel), threads_(threads),
      prefetchBytes_(prefetchBytes) {
    if (kernel.isReduction()) {
        variants_ = {Variant::ReduceRuns, Variant::ReduceBlocks, Variant::Merge};
        return;
    }
    // Every variant takes time to compile, which long kernels and old processors are not worth.
    constexpr size_t mostInstructions = 600;
    if (kernel.groupSize == 0 && registerBits >= 256) {
        if (ir::countInstructions(kernel.body.body) <= mostInstructions)
            variants_.push_back(Variant::Narrow);
        if (tiling_.emplace(kernel, registerBits).accesses) variants_.push_back(Variant::Tiles);
    }
    variants_.push_back(kernel.groupSize > 0 ? Variant::Grouped : Variant::General);
}

bool TaskPlanner::isRight(Variant variant, const Work& work) const {
    return variant != Variant::Tiles || (!(work.resizes && traits_.usesIndexOf) &&
                                         guardsHold(*tiling_->accesses, kernel_, layout_, work));
}

bool TaskPlanner::suits(Variant variant, const Work& work) const {
    constexpr int longRow = 32;
    const LaunchHeader& box = work.header;
    if (variant == Variant::ReduceRuns) return box.block[0] >= std::min(longRow, box.results[0]);
    if (variant == Variant::Tiles) return box.end[1] - box.first[1] > tiling_->rows / 2;
    // Narrow gathers what a row would load whole.
    const int width = box.end[0] - box.first[0];
    const int widest = tiling_->accesses ? 3 : traits_.isStreaming ? longRow / 2 : 2 * longRow - 8;
    return width <= widest && box.positionCount() > width;
}

void TaskPlanner::planMap(Variant variant, const Work& work, const Launcher& run) const {
    Launch launch{.variant = variant, .header = work.header, .itemCost = traits_.cost};
    launch.grid[0] = work.header.positionCount();
    if (variant == Variant::Tiles) {
        planBlocks(launch);
    } else if (variant == Variant::Grouped) {
        launch.grid[0] = countGroups(kernel_, work.header);
        launch.header.bypassesCaches = writesPastCaches(work);
        // A kernel that asks for groups of one has cut its work into long pieces itself.
        constexpr int64_t longPiece = int64_t{1} << 20;
        launch.itemCost *= traits_.groupSize == 1 && contains(kernel_.body.body, ir::Op::Loop)
                               ? longPiece
                               : traits_.groupSize;
    } else {
        launch.grain = wholeVectors;
    }
    run(launch);
}

bool TaskPlanner::writesPastCaches(const Work& work) const {
    constexpr int64_t largestCache = int64_t{64} << 20;
    int64_t bytes = 0;
    for (int index = 0; index < std::ssize(kernel_.parameters); ++index) {
        if (!kernel_.parameters[index].isWritten()) continue;
        StreamView view;
        std::memcpy(&view, &work.arguments[layout_.offsetOf(index)], sizeof view);
        bytes += productOf(view.extents) * kernel_.parameters[index].element.size;
    }
    return bytes >= largestCache;
}

// Long rows suit the prefetcher. Otherwise a block keeps in the cache the lines that its tiles
// share.
void TaskPlanner::planBlocks(Launch& launch) const {
    LaunchHeader& header = launch.header;
    const auto cutInto = [&](const Extents& block) {
        header.block = block;
        for (int dimension = 0; dimension < ir::maxRank; ++dimension)
            header.results[dimension] = static_cast<int32_t>(divideRoundingUp(
                header.end[dimension] - header.first[dimension], block[dimension]));
        launch.grid[0] = productOf(header.results);
    };
    cutInto(tiling_->transposes      ? Extents{wholeVectors, 4 * mostTileRows, 1, 1}
            : tiling_->sharesColumns ? Extents{wholeVectors, 8 * mostTileRows, 1, 1}
                                     : Extents{8192, 4 * mostTileRows, 1, 1});
    constexpr int blocksPerThread = 8;
    while (threads_ > 1 && launch.grid[0] < blocksPerThread * threads_) {
        Extents block = header.block;
        const bool isTall = block[1] > tiling_->rows;
        if (!isTall && block[0] == wholeVectors) break;
        block[isTall ? 1 : 0] /= 2;
        cutInto(block);
    }
    launch.itemCost *= divideRoundingUp(header.positionCount(), launch.grid[0]);
}

Launch TaskPlanner::planReductionPass(Variant variant, const Work& work) const {
    Launch launch{.variant = variant, .header = work.header};
    LaunchHeader& header = launch.header;
    if (variant == Variant::ReduceRuns) {
        header.prefetchBytes = prefetchBytes_;
        header.isAligned = work.inputsAreDense && header.blocksAreRuns();
        header.chunks = divideRoundingUp(header.length, valuesPerRun(traits_));
        launch.grid[0] = header.resultCount * header.chunks;
    } else {
        const int64_t rowLength =
            variant == Variant::ReduceBlocks ? header.results[0] : header.resultCount;
        header.chunks = divideRoundingUp(header.length, traits_.valuesPerThread);
        launch.grid[0] = divideRoundingUp(rowLength, resultsPerItem) * header.chunks *
                         (header.resultCount / rowLength);
    }
    launch.itemCost =
        divideRoundingUp(header.resultCount * header.length, launch.grid[0]) * traits_.cost;
    return launch;
}

Sweep TaskPlanner::sweepOf(const Launch& launch) const {
    const LaunchHeader& header = launch.header;
    const int64_t items = launch.grid[0];
    const int64_t positions = header.resultCount * header.length;
    if (header.blocksAreRuns()) {
        if (launch.variant == Variant::ReduceRuns)
            return {1, std::min<int64_t>(valuesPerRun(traits_), header.length), header.chunks,
                    header.length};
        if (header.resultCount == header.results[0] && header.chunks == 1)
            return {1, resultsPerItem * header.length, items, positions};
    }
    const int64_t rowsOfResults = header.resultCount / header.results[0];
    if (header.length != int64_t{header.block[0]} * header.block[1])
        return {items, positions, 1, positions};
    const int64_t band = positions / rowsOfResults;
    if (launch.variant == Variant::ReduceRuns || header.block[0] > 1)
        return {items / rowsOfResults, band, 1, band};
    return {items / rowsOfResults / header.chunks,
            std::min(band, int64_t{traits_.valuesPerThread} * header.results[0]), header.chunks,
            band};
}

} // namespace brook::codegen
