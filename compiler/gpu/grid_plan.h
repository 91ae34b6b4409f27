// Chooses a kernel's variants for a GPU, and the variant and the grid for each call.
#pragma once

#include "gpu/tiling.h"

namespace brook::gpu {

class GridPlanner : public mapping::Planner {
public:
    /// The kernel is simplified, and must outlive the planner.
    GridPlanner(const ir::Kernel& kernel, Target target);

    const ir::Kernel& kernel() const { return kernel_; }
    const Target& target() const { return target_; }
    const mapping::Traits& traits() const { return traits_; }
    const TilePlan& tiles() const { return tiles_; }
    /// The most elements of a gather that the first tiling loads at once.
    int windowLengthOf(int parameter) const { return windowLengths_[parameter]; }
    /// Of a map's variant.
    Tiling tilingOf(mapping::Variant variant) const;

    void planMap(mapping::Variant variant, const mapping::Work& work,
                 const mapping::Launcher& run) const override;
    mapping::Launch planReductionPass(mapping::Variant variant,
                                      const mapping::Work& work) const override;

private:
    bool isRight(mapping::Variant variant, const mapping::Work& work) const override;
    bool suits(mapping::Variant variant, const mapping::Work& work) const override;
    std::array<int, 2> threadBitsFor(mapping::Variant variant,
                                     const mapping::LaunchHeader& box) const;
    bool gathersAreAligned(const Tiling& tiling, const mapping::Work& work) const;

    const ir::Kernel& kernel_;
    Target target_;
    mapping::Traits traits_;
    mapping::ArgumentLayout layout_;
    TilePlan tiles_;

    std::vector<int> windowLengths_;
};

} // namespace brook::gpu
