// Chooses the variant and the grid for each call on a GPU.
#pragma once

#include "codegen/common/guards.h"

namespace brook::gpu {

class GridPlanner : public codegen::Planner {
public:
    GridPlanner(module::GpuPlan plan, const module::Traits& traits);

    const module::GpuPlan& plan() const { return plan_; }
    const module::GpuVariant& recordOf(codegen::Variant variant) const {
        return plan_.variants[indexOf(variant)];
    }

    void planMap(codegen::Variant variant, const codegen::Work& work,
                 const codegen::Launcher& run) const override;
    codegen::Launch planReductionPass(codegen::Variant variant,
                                      const codegen::Work& work) const override;

private:
    bool isRight(codegen::Variant variant, const codegen::Work& work) const override;
    bool suits(codegen::Variant variant, const codegen::Work& work) const override;
    bool tilesPay(const module::GpuTiles& tiles, bool isLast, const codegen::Work& work) const;
    std::array<int, 2> threadBitsFor(const module::ThreadGrid& grid, bool mayFillDepth,
                                     const codegen::LaunchHeader& box) const;

    module::GpuPlan plan_;
    std::vector<codegen::GuardCheck> guards_; ///< By variant.
};

} // namespace brook::gpu
