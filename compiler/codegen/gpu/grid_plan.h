// Chooses a kernel's variants for a GPU, and the variant and the grid for each call.
#pragma once

#include "codegen/gpu/tiling.h"

namespace brook::gpu {

class GridPlanner : public codegen::Planner {
public:
    /// The kernel is simplified, and must outlive the planner.
    GridPlanner(const ir::Kernel& kernel, Target target);

    const ir::Kernel& kernel() const { return kernel_; }
    const Target& target() const { return target_; }
    const codegen::Traits& traits() const { return traits_; }
    const TilePlan& tiles() const { return tiles_; }
    /// The most elements of a gather that the first tiling loads at once.
    int windowLengthOf(int parameter) const { return windowLengths_[parameter]; }
    /// Of a map's variant.
    Tiling tilingOf(codegen::Variant variant) const;

    void planMap(codegen::Variant variant, const codegen::Work& work,
                 const codegen::Launcher& run) const override;
    codegen::Launch planReductionPass(codegen::Variant variant,
                                      const codegen::Work& work) const override;

private:
    bool isRight(codegen::Variant variant, const codegen::Work& work) const override;
    bool suits(codegen::Variant variant, const codegen::Work& work) const override;
    std::array<int, 2> threadBitsFor(codegen::Variant variant,
                                     const codegen::LaunchHeader& box) const;
    bool gathersAreAligned(const Tiling& tiling, const codegen::Work& work) const;

    const ir::Kernel& kernel_;
    Target target_;
    codegen::Traits traits_;
    codegen::ArgumentLayout layout_;
    TilePlan tiles_;

    std::vector<int> windowLengths_;
};

} // namespace brook::gpu
