// Chooses a kernel's variants for a GPU, and writes their plan records.
#pragma once

#include "codegen/gpu/tiling.h"

namespace brook::gpu {

/// The shape of every GpuPlaneReduction. Both numbers trade loads in flight against registers, and
/// were swept against the GPU benchmarks, whose card is an H100.
constexpr int valuesInSlot = 4;
constexpr int slotsPerThread = 4;

class Schedules {
public:
    /// The kernel is simplified, and must outlive this.
    Schedules(const ir::Kernel& kernel, Target target);

    const ir::Kernel& kernel() const { return kernel_; }
    const Target& target() const { return target_; }
    const codegen::Traits& traits() const { return traits_; }
    /// Its tilings are the plan's first variants, in order.
    const TilePlan& tiles() const { return tiles_; }
    const module::GpuPlan& plan() const { return plan_; }

    /// The most elements of a gather that the first tiling loads at once.
    int windowLengthOf(int parameter) const { return windowLengths_[parameter]; }

private:
    void addMaps();
    void addReductions();

    const ir::Kernel& kernel_;
    Target target_;
    codegen::Traits traits_;
    TilePlan tiles_;
    std::vector<int> windowLengths_;
    module::GpuPlan plan_;
};

} // namespace brook::gpu
