// Plans launches on the CPU, where an entry point works through a range of numbered items.
// simd/map_to_lanes.h says what an item is in each variant.
#pragma once

#include "mapping/plan.h"

namespace brook::mapping {

/// How many neighbouring results make one item of ReduceBlocks or Merge.
constexpr int resultsPerItem = 256;

/// How many values make one item of ReduceRuns; they fit in the first-level cache.
int valuesPerRun(const Traits& traits);

class TaskPlanner final : public Planner {
public:
    explicit TaskPlanner(const ir::Kernel& kernel);

    void planMap(Variant variant, const Work& work, const Launcher& run) const override;
    Launch planReductionPass(Variant variant, const Work& work) const override;

private:
    bool isRight(Variant variant, const Work& work) const override;
    bool suits(Variant variant, const Work& work) const override;

    Traits traits_;
};

} // namespace brook::mapping
