// Chooses the variant and the grid for each call on a GPU.
#pragma once

#include "codegen/common/guards.h"

namespace brook::gpu {

class GridPlanner : public codegen::Planner {
public:
    GridPlanner(module::GpuPlan plan, const module::Traits& traits, int processors);

    const module::GpuPlan& plan() const { return plan_; }
    const module::GpuVariant& recordOf(codegen::Variant variant) const {
        return plan_.variants[indexOf(variant)];
    }
    const std::string& nameOf(codegen::Variant variant) const override {
        return recordOf(variant).name;
    }

    void planMap(codegen::Variant variant, const codegen::Work& work,
                 const codegen::Launcher& run) const override;
    codegen::Launch planReductionPass(codegen::Variant variant,
                                      const codegen::Work& work) const override;

private:
    using ThreadBits = std::array<int32_t, 3>;

    /// How many groups a map takes, and how many positions they have room for.
    struct Cover {
        int64_t groups = 0;
        int64_t places = 0;
    };

    const char* obstacleTo(codegen::Variant variant, const codegen::Work& work) const override;
    bool suits(codegen::Variant variant, const codegen::Work& work) const override;
    bool mayWin(codegen::Variant variant, const codegen::Work& work) const override;
    bool tilesPay(const module::GpuTiles& tiles, bool isLast, const codegen::Work& work) const;
    ThreadBits threadBitsFor(const module::ThreadGrid& grid,
                             const codegen::LaunchHeader& box) const;
    Cover coverOf(const module::ThreadGrid& grid, const codegen::LaunchHeader& box) const;
    /// Fills in all of each launch but its parameters, which `run` is given.
    template <typename Run>
    void planGrid(codegen::Variant variant, const module::ThreadGrid& grid, bool isPlane,
                  const codegen::Work& work, const Run& run) const;
    void planAccumulation(codegen::Variant variant, const codegen::Work& work,
                          const codegen::Launcher& run) const;

    module::GpuPlan plan_;
    int64_t processors_;
    std::vector<codegen::GuardCheck> guards_; ///< By variant.
};

} // namespace brook::gpu
