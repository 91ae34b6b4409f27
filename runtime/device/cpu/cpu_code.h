// A kernel's entry points for one instruction set.
#pragma once

#include "analysis/accumulators.h"
#include "codegen/cpu/task_plan.h"
#include "device/cpu/tasks.h"
#include "device/device_code.h"

namespace brook::runtime {

/// Stands for scalar code where an index into `cpu::isas` is expected.
constexpr int noIsa = -1;

class CpuCode final : public DeviceCode {
public:
    /// Throws if the kernel has no code that this processor can run.
    CpuCode(const KernelSource& kernel, int isa, bool isThreaded, MemoryPool& pool);

    const codegen::TaskPlanner& planner() const override { return planner_; }
    detail::CpuEntry entryOf(codegen::Variant variant) const { return entries_[indexOf(variant)]; }
    /// Enough stack for any of the entry points.
    size_t stackBytes() const { return stackBytes_; }

    void compile(codegen::Variant /*variant*/) override {}
    bool isCompiled(codegen::Variant /*variant*/) const override { return true; }
    void launch(const codegen::Launch& launch, std::span<const std::byte> arguments,
                std::span<const Memory> buffers) override;

private:
    CpuCode(const KernelSource& kernel, const module::VectorCode* vectors, bool isThreaded,
            MemoryPool& pool);

    void launchWithAtomics(const codegen::Launch& launch, std::span<const std::byte> arguments,
                           std::span<const Memory> buffers);
    Items itemsOf(const codegen::Launch& launch) const {
        return {launch.grid[0], launch.itemCost, launch.grain, stackBytes_};
    }

    const KernelSource& kernel_;
    MemoryPool& pool_;
    bool hasAtomics_;
    std::vector<analysis::Accumulator> accumulators_;
    codegen::TaskPlanner planner_;
    std::array<detail::CpuEntry, module::mostVariants> entries_{};
    size_t stackBytes_;
    bool isThreaded_;
};

} // namespace brook::runtime
