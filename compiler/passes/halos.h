// How far beyond a tile each of several fused stencils must run, so that the later ones find their
// neighbours there.
#pragma once

#include "analysis/stencil.h"
#include "passes/fuse.h"

namespace brook::passes {

using analysis::ByDimension;

/// The stages all have one shape. Each gathers only near its position from the earlier ones. If
/// none does, the last may be a reduction to one result.
struct StencilChain {
    struct Stage {
        const analysis::Stencil* stencil = nullptr;
        std::vector<Link> links;
    };

    int rank = 0;
    ByDimension<int32_t> extents{};
    std::vector<Stage> stages;
};

/// Positions before a tile and after it.
struct Halo {
    ByDimension<int> before{};
    ByDimension<int> after{};

    int widthAlong(int dimension) const { return before[dimension] + after[dimension]; }
    bool operator==(const Halo&) const = default;
};

struct Halos {
    explicit Halos(const StencilChain& chain);

    std::vector<Halo> ofStage;
    Halo widest;
    /// All that stages read of other stages.
    analysis::Neighbourhood reach{};

    /// Whether a halo goes on at the other end. Otherwise it stops at the border.
    bool wraps(int dimension) const { return !reach[dimension].clamps; }
    /// False if some stages wrap around where others clamp.
    bool agreeOnBorders() const;
};

} // namespace brook::passes
