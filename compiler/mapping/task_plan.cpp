#include "mapping/task_plan.h"

#include <algorithm>
#include <bit>

namespace brook::mapping {

int valuesPerRun(const Traits& traits) {
    return static_cast<int>(std::bit_floor(std::clamp(8192U / traits.partialBytes, 16U, 2048U)));
}

TaskPlanner::TaskPlanner(const ir::Kernel& kernel) : traits_(kernel) {
    if (kernel.isReduction())
        variants_ = {Variant::ReduceRuns, Variant::ReduceBlocks, Variant::Merge};
    else
        variants_ = {kernel.groupSize > 0 ? Variant::Grouped : Variant::General};
}

bool TaskPlanner::isRight(Variant /*variant*/, const Work& /*work*/) const { return true; }

bool TaskPlanner::suits(Variant /*variant*/, const Work& work) const {
    constexpr int longRow = 32;
    return work.header.block[0] >= std::min(longRow, work.header.results[0]);
}

void TaskPlanner::planMap(Variant variant, const Work& work, const Launcher& run) const {
    Launch launch{.variant = variant, .header = work.header, .itemCost = traits_.cost};
    launch.grid[0] = work.header.positionCount();
    if (traits_.groupSize > 0) {

        launch.grid[0] = divideRoundingUp(launch.grid[0], traits_.groupSize);
        launch.itemCost *= traits_.groupSize;
    }
    run(launch);
}

Launch TaskPlanner::planReductionPass(Variant variant, const Work& work) const {
    Launch launch{.variant = variant, .header = work.header};
    LaunchHeader& header = launch.header;
    if (variant == Variant::ReduceRuns) {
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

} // namespace brook::mapping
