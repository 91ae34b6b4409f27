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

    auto operator<=>(const Link&) const = default;
};

struct Stage {
    const ir::Kernel* kernel = nullptr;
    std::vector<Link> links; ///< For each of its parameters.
};

/// The stages are simplified maps with no scatter or group, but the last may be a reduction. A
/// stage that is gathered from runs at each gather, and gathers its own inputs there: so they must
/// have its shape, and it must not use its position.
ir::Kernel fuse(std::span<const Stage> stages, std::vector<ir::Parameter> parameters);

/// `half` and the fixed types round on their way through memory.
ir::Values asStored(ir::Builder& b, const ir::Element& element, ir::Values values);

} // namespace brook::passes
