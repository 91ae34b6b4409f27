// Joins kernels into one, in which the values that pass between them never reach memory.
#pragma once

#include "ir/builder.h"

#include <span>

namespace brook::passes {

/// What one parameter of a stage stands for.
struct Link {
    /// The earlier stage that computes what this parameter reads. If none, `source` is a parameter
    /// of the fused kernel; otherwise it is one of that stage.
    int stage = -1;
    int source = -1;
    /// The parameter of the fused kernel that takes what this one writes, if any does.
    int target = -1;
    /// If set, this `<>` parameter is gathered at the stage's position times these factors. A
    /// negative one divides.
    std::array<int32_t, ir::maxRank> factors{};
    /// If set, the extents of the stage that it reads, which may then use its position.
    std::array<int32_t, ir::maxRank> extents{};

    auto operator<=>(const Link&) const = default;
};

struct Stage {
    const ir::Kernel* kernel = nullptr;
    std::vector<Link> links; ///< For each of its parameters.
};

/// The stages are simplified maps with no scatter or group, and reductions that all have the same
/// blocks. A stage that is gathered from runs at each gather, and gathers its own inputs there.
/// Unless its links say more, they must have its shape, and it must not use its position.
ir::Kernel fuse(std::span<const Stage> stages, std::vector<ir::Parameter> parameters);

/// Emits a stage's read of a constant, or its gather from memory, on the fused kernel's parameter.
/// Gives nothing for an instruction that names no parameter.
std::optional<ir::Values> readThrough(ir::Builder& b, const Stage& stage,
                                      const ir::Instruction& each, const ir::Values& operands);
/// Joins two partial results of a stage that is a reduction.
ir::Values combine(ir::Builder& b, const Stage& stage, const ir::Values& left,
                   const ir::Values& right);

/// `half` and the fixed types round on their way through memory.
ir::Values asStored(ir::Builder& b, const ir::Element& element, ir::Values values);

} // namespace brook::passes
