// Chooses a kernel's variants for one of the CPU's instruction sets, and writes their plan records.
#pragma once

#include "codegen/cpu/isa.h"
#include "codegen/cpu/lane_tiling.h"

#include <map>
#include <optional>

namespace brook::cpu {

/// How many values a CpuRunReduction loads before it combines them. With more, the pause in loading
/// stops the processor's prefetcher. The limit was swept against the CPU benchmarks.
int valuesPerPiece(const codegen::Traits& traits);

class Schedules {
public:
    /// The kernel is simplified. Scalar code has no register bits.
    Schedules(const ir::Kernel& kernel, int registerBits);

    const codegen::Traits& traits() const { return traits_; }
    /// Only a map with no groups has one, and only from AVX2 on.
    const std::optional<codegen::LaneTiling>& tiling() const { return tiling_; }
    /// The kernel as the variant's schedule has rewritten it, or null.
    const ir::Kernel* rewrittenFor(const module::CpuVariant& variant) const;
    int registerBits() const { return registerBits_; }
    const module::CpuPlan& plan() const { return plan_; }

    /// Whether the general variant has a second loop, for whole vectors of inputs that do not
    /// repeat.
    bool hasDenseLoop() const { return hasDenseLoop_; }
    /// Whether few calls reach the variant, so that its compile time matters more than its speed.
    bool isRare(const module::CpuVariant& variant) const;
    /// An older instruction set whose code gives the same bits, for a variant that is rare or has
    /// no use for wider vectors. Otherwise null.
    const Isa* lenderOf(const module::CpuVariant& variant) const;

private:
    void addMaps(const ir::Kernel& kernel, int registerBits);
    void addForRowAccesses(const ir::Kernel& kernel, const codegen::LaneTiling& tiling);
    void addForWaitingLanes(const ir::Kernel& kernel);
    void addGroups(const ir::Kernel& kernel);
    void addReductions();

    codegen::Traits traits_;
    std::optional<codegen::LaneTiling> tiling_;
    std::map<std::string, ir::Kernel> rewritten_; ///< By the name of its variant.
    module::CpuPlan plan_;
    int registerBits_;
    bool isNarrowRare_ = false;
    bool hasDenseLoop_ = false;
    bool isExact_ = true;
};

} // namespace brook::cpu
