// Chooses a kernel's variants for a GPU, and writes their plan records.
#pragma once

#include "codegen/gpu/tiling.h"
#include "passes/batch_loads.h"
#include "passes/pipeline.h"

#include <map>

namespace brook::gpu {

/// The shape of every GpuSlotReduction. Both numbers trade loads in flight against registers, and
/// were swept against the GPU benchmarks, whose card is an H100.
constexpr int valuesInSlot = 4;
constexpr int slotsPerThread = 4;

class Schedules {
public:
    /// The kernel is simplified. If it has been specialised for a call, the variants are for that
    /// call alone. Both must outlive this.
    Schedules(const ir::Kernel& kernel, Target target, const codegen::KnownCall* known = nullptr);

    const ir::Kernel& kernel() const { return kernel_; }
    /// As the variant's schedule has rewritten it.
    const ir::Kernel& kernelOf(codegen::Variant variant) const;
    const Target& target() const { return target_; }
    const codegen::KnownCall* known() const { return known_; }
    const codegen::Traits& traits() const { return traits_; }
    /// Its tilings are the plan's first variants, in order.
    const TilePlan& tiles() const { return tiles_; }
    const module::GpuPlan& plan() const { return plan_; }

    /// The threads that must fit a processor's registers at once, or zero.
    int residentThreadsOf(codegen::Variant variant) const {
        return residentThreads_[indexOf(variant)];
    }

    /// The most elements of a gather that the first tiling loads at once.
    int windowLengthOf(int parameter) const { return windowLengths_[parameter]; }

private:
    void addMaps();
    passes::SymbolOf symbols() const;
    void addTiles();
    void addAccumulation(const module::ThreadGrid& grid);
    void addRaggedLoop();
    void addMarch(module::ThreadGrid grid, const passes::Rewritten& plain);
    void addBatches(const module::ThreadGrid& grid, int words);
    void addPositions(const std::string& name, module::GpuPositions schedule,
                      passes::Rewritten rewritten);
    void addReductions();
    /// Numbers the name if it is taken.
    void add(const std::string& name, decltype(module::GpuVariant::schedule) schedule,
             int residentThreads = 0);
    /// For the variant that is added next.
    void rewrite(const passes::Rewrites& rewrites);

    const ir::Kernel& kernel_;
    Target target_;
    const codegen::KnownCall* known_;
    codegen::Traits traits_;
    TilePlan tiles_;
    std::vector<int> windowLengths_;
    passes::Batching batching_;
    module::GpuPlan plan_;
    std::vector<int> residentThreads_;       ///< By variant.
    std::map<size_t, ir::Kernel> rewritten_; ///< By variant.
};

} // namespace brook::gpu
