// Plans launches on the CPU, where an entry point works through a range of numbered items.
// codegen/cpu/map_to_lanes.h says what an item is in each variant.
#pragma once

#include "codegen/common/plan.h"
#include "codegen/cpu/lane_tiling.h"

namespace brook::codegen {

/// Every entry point's count of lanes divides this.
constexpr int wholeVectors = 64;

/// How many neighbouring results make one item of ReduceBlocks or Merge.
constexpr int resultsPerItem = 256;

/// How many values ReduceRuns loads before it combines them. With more, the pause in loading stops
/// the processor's prefetcher.
int valuesPerPiece(const Traits& traits);
/// How many make one item.
int valuesPerRun(const Traits& traits);

/// Puts the items of a launch in steps, each of which reads the next stretch of positions in
/// row-major order. The steps form bands, and the last of each band may be short.
struct Sweep {
    int64_t itemsInStep = 1;
    int64_t positionsInStep = 1;
    int64_t stepsInBand = 1;
    int64_t positionsInBand = 1;

    int64_t firstPositionOf(int64_t step) const {
        return step / stepsInBand * positionsInBand + step % stepsInBand * positionsInStep;
    }
};

class TaskPlanner final : public Planner {
public:
    /// The kernel is simplified, and must outlive the planner. Scalar code has no register bits.
    TaskPlanner(const ir::Kernel& kernel, int registerBits, int threads = 1, int prefetchBytes = 0);

    const Traits& traits() const { return traits_; }
    /// Of a map with no groups, from AVX2 on.
    const std::optional<LaneTiling>& tiling() const { return tiling_; }

    void planMap(Variant variant, const Work& work, const Launcher& run) const override;
    Launch planReductionPass(Variant variant, const Work& work) const override;

    /// A launch of a map whose items are its positions in row-major order, so that a caller can run
    /// any range of them.
    Launch planRanges(const Work& work) const {
        const Variant chosen = choose(work);
        return {chosen == Variant::Tiles ? Variant::General : chosen, work.header};
    }

    /// Of the first stage of a reduction.
    Sweep sweepOf(const Launch& launch) const;

private:
    bool isRight(Variant variant, const Work& work) const override;
    bool suits(Variant variant, const Work& work) const override;
    void planBlocks(Launch& launch) const;
    bool writesPastCaches(const Work& work) const;

    const ir::Kernel& kernel_;
    Traits traits_;
    ArgumentLayout layout_;
    std::optional<LaneTiling> tiling_;
    int threads_;
    int prefetchBytes_;
};

} // namespace brook::codegen
