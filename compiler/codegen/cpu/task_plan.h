// Plans launches on the CPU, where an entry point works through a range of numbered items. Each
// schedule in module/plan.h says what its items are.
#pragma once

#include "codegen/common/guards.h"

namespace brook::codegen {

/// Every entry point's count of lanes divides this.
constexpr int wholeVectors = 64;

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
    /// The inverse of that.
    int64_t stepAt(int64_t position) const {
        return position / positionsInBand * stepsInBand +
               divideRoundingUp(position % positionsInBand, positionsInStep);
    }
    /// Whether each of the other's steps is a whole number of these.
    bool endsStepsWith(const Sweep& longer) const {
        return positionsInBand == longer.positionsInBand &&
               (longer.stepsInBand == 1 || longer.positionsInStep % positionsInStep == 0);
    }
};

class TaskPlanner final : public Planner {
public:
    /// The plan must outlive the planner.
    TaskPlanner(const module::CpuPlan& plan, const module::Traits& traits, int threads,
                int prefetchBytes);

    const std::string& nameOf(Variant variant) const override { return recordOf(variant).name; }
    void planMap(Variant variant, const Work& work, const Launcher& run) const override;
    Launch planReductionPass(Variant variant, const Work& work) const override;

    /// A launch of a map whose items are its positions in row-major order, so that a caller can run
    /// any range of them.
    Launch planRanges(const Work& work) const {
        const Variant chosen = choose(work);
        return {recordOf(chosen).as<module::CpuTiles>() ? general() : chosen, work.header};
    }

    /// The sweep of a reduction's first stage.
    Sweep sweepOf(const Launch& launch) const;

private:
    const module::CpuVariant& recordOf(Variant variant) const {
        return variants_[indexOf(variant)];
    }
    const char* obstacleTo(Variant variant, const Work& work) const override;
    bool suits(Variant variant, const Work& work) const override;
    bool mayWin(Variant variant, const Work& work) const override;
    static bool bypassesCaches(std::span<const module::CpuOutput> outputs, const Work& work);
    void planTiles(Launch& launch, const module::CpuTiles& tiles, const Work& work) const;

    std::span<const module::CpuVariant> variants_;
    std::vector<GuardCheck> guards_; ///< By variant.
    int64_t cost_;
    int threads_;
    int prefetchBytes_;
};

} // namespace brook::codegen
