// A kernel's entry points for one instruction set.
#pragma once

#include "codegen/cpu/task_plan.h"
#include "device/device_code.h"

namespace brook::runtime {

/// Stands for scalar code, where an index into `cpu::isas` is expected.
constexpr int noIsa = -1;

class CpuCode final : public DeviceCode {
public:
    CpuCode(const KernelSource& kernel, int isa, bool isThreaded);

    const codegen::TaskPlanner& planner() const override { return planner_; }
    detail::CpuEntry entryOf(codegen::Variant variant) const {
        return entries_[static_cast<size_t>(variant)];
    }
    /// Enough stack for any of the entry points.
    size_t stackBytes() const { return stackBytes_; }

    void compile(codegen::Variant /*variant*/) override {}
    bool isCompiled(codegen::Variant /*variant*/) const override { return true; }
    void launch(const codegen::Launch& launch, std::span<const std::byte> arguments,
                std::span<const Memory> buffers) override;

private:
    codegen::TaskPlanner planner_;
    std::array<detail::CpuEntry, codegen::variantCount> entries_{};
    size_t stackBytes_;
    bool isThreaded_;
};

} // namespace brook::runtime
