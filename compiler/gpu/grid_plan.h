// Chooses the variant and the grid for a call on a GPU.
#pragma once

#include "gpu/target.h"
#include "mapping/plan.h"

namespace brook::gpu {

std::vector<mapping::Variant> variantsOf(const ir::Kernel& kernel, const mapping::Traits& traits);

/// Whether a group's partial results fit in shared memory, so that its threads can combine them.
bool combinesInGroup(const mapping::Traits& traits, const Target& target);

class GridPlanner final : public mapping::Planner {
public:
    explicit GridPlanner(Target target) : target_(target) {}

    void planMap(const mapping::Traits& traits, const mapping::Work& work,
                 const mapping::Launcher& run) const override;
    mapping::Launch planReductionPass(const mapping::Traits& traits, const mapping::Work& work,
                                      bool isFirst) const override;

private:
    void cover(mapping::Variant variant, const mapping::LaunchHeader& box,
               const mapping::Launcher& run) const;

    Target target_;
};

} // namespace brook::gpu
