// How a group of threads covers one tile of a chain of stencils, with its halo.
#pragma once

#include "passes/halos.h"

#include <set>

namespace brook::passes {

/// One scalar of what a stage writes.
struct StageField {
    int stage = 0;
    int parameter = 0;
    int field = 0;

    auto operator<=>(const StageField&) const = default;
};

/// What the stage reads of earlier stages at other positions than its own.
std::set<StageField> exchangedBy(const StencilChain::Stage& stage);
ir::Scalar typeOf(const StencilChain& chain, const StageField& field);

struct GroupLimits {
    int threads = 0;
    int cells = 0; ///< Of each thread.
    int sharedBytes = 0;
};

struct TileShape {
    int rank = 0;
    ByDimension<int> threads{1, 1, 1};
    int cells = 1; ///< Each thread has so many positions along the last dimension.
    ByDimension<int> useful{1, 1, 1}; ///< What is left inside the halo.
    int64_t tileCount = 1;
    int residentGroups = 0; ///< One works while another waits for memory or at a barrier.
    // If the last stage is a reduction.
    int run = 0; ///< The values that one thread joins into a partial result.
    int64_t partialCount = 0;

    int groupSize() const { return threads[0] * threads[1] * threads[2]; }
    int spanOf(int dimension) const {
        return threads[dimension] * (dimension == rank - 1 ? cells : 1);
    }
    /// In an array that holds the whole tile.
    int pitchOf(int dimension) const {
        return dimension == 0 ? 1 : pitchOf(dimension - 1) * spanOf(dimension - 1);
    }
    /// Such an array has room at both ends for what the outermost positions read.
    int paddingOf(const Halos& halos) const;
    int64_t positionsRun() const { return tileCount * groupSize() * cells; }
};

/// A reduction whose order matters needs rows whose length is a multiple of this.
constexpr int shortestTiledRun = 8;

/// Empty if the chain's halo or its values leave no room.
std::optional<TileShape> tileShapeOf(const StencilChain& chain, const GroupLimits& limits);

} // namespace brook::passes
