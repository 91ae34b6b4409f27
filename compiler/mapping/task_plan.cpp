#include "mapping/task_plan.h"

#include <algorithm>
#include <bit>

namespace brook::mapping {

int valuesPerRun(const Traits& traits) {
    return static_cast<int>(std::bit_floor(std::clamp(8192U / traits.partialBytes, 16U, 2048U)));
}

void TaskPlanner::planMap(const Traits& traits, const Work& work, const Launcher& run) const {
    Launch launch{.variant = Variant::General, .header = work.header, .itemCost = traits.cost};
    launch.grid[0] = work.header.positionCount();
    if (traits.groupSize > 0) {
        launch.variant = Variant::Grouped;
        launch.grid[0] = divideRoundingUp(launch.grid[0], traits.groupSize);
        launch.itemCost *= traits.groupSize;
    }
    run(launch);
}

Launch TaskPlanner::planReductionPass(const Traits& traits, const Work& work, bool isFirst) const {
    constexpr int longRow = 32;
    Launch launch{.variant = isFirst ? Variant::ReduceBlocks : Variant::Merge,
                  .header = work.header};
    LaunchHeader& header = launch.header;
    if (isFirst && header.block[0] >= std::min(longRow, header.results[0])) {
        launch.variant = Variant::ReduceRuns;
        header.chunks = divideRoundingUp(header.length, valuesPerRun(traits));
        launch.grid[0] = header.resultCount * header.chunks;
    } else {
        const int64_t rowLength = isFirst ? header.results[0] : header.resultCount;
        header.chunks = divideRoundingUp(header.length, traits.valuesPerThread);
        launch.grid[0] = divideRoundingUp(rowLength, resultsPerItem) * header.chunks *
                         (header.resultCount / rowLength);
    }
    launch.itemCost =
        divideRoundingUp(header.resultCount * header.length, launch.grid[0]) * traits.cost;
    return launch;
}

} // namespace brook::mapping
