// A kernel's entry points for one instruction set.
#pragma once

#include "loaded_kernel.h"
#include "mapping/task_plan.h"

namespace brook::runtime {

/// In place of a place in `simd::isas`, for scalar code.
constexpr int noIsa = -1;

class CpuCode final : public DeviceCode {
public:
    CpuCode(const LoadedKernel& kernel, int isa, bool isThreaded);

    const mapping::TaskPlanner& planner() const override { return planner_; }
    detail::CpuEntry entryOf(mapping::Variant variant) const {
        return entries_[static_cast<size_t>(variant)];
    }
    /// Enough for any of them.
    size_t stackBytes() const { return stackBytes_; }

    void compile(mapping::Variant /*variant*/) override {}
    void launch(const mapping::Launch& launch, std::span<const std::byte> arguments,
                std::span<const Memory> buffers) override;

private:
    mapping::TaskPlanner planner_;
    std::array<detail::CpuEntry, mapping::variantCount> entries_{};
    size_t stackBytes_;
    bool isThreaded_;
};

} // namespace brook::runtime
