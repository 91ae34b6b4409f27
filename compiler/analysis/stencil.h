// Which neighbours of its position a kernel reads in a call of one shape, and what it does about
// the borders. Tiles of fused kernels get their halos from this.
#pragma once

#include "ir/ir.h"

#include <map>
#include <span>

namespace brook::analysis {

constexpr int mostTiledRank = 3;
constexpr int farthestNeighbour = 16;
template <typename T> using ByDimension = std::array<T, mostTiledRank>;

/// Of the elements that gathers read from their position, in one dimension.
struct Offsets {
    int low = 0;
    int high = 0;
    /// Past the border, they find the nearest element, or the one at the other end. Both hold of
    /// gathers that never get there.
    bool clamps = true;
    bool wraps = true;
    /// Of one gather: it has the same offset at every position. One that is mirrored has not.
    bool isFixed = true;

    void include(const Offsets& other);
};
using Neighbourhood = ByDimension<Offsets>;

struct Stencil {
    /// Takes an optimised kernel without loops. `hasShape` says which gather arrays have the rank
    /// and the extents of the call.
    Stencil(ir::Kernel loopFree, std::span<const int32_t> extents,
            const std::vector<bool>& hasShape);
    Stencil(const Stencil&) = delete;

    ir::Kernel kernel;
    /// The gathers that stay near their position.
    std::map<const ir::Instruction*, Neighbourhood> gathers;
    /// By parameter. Empty for a gather array that is also read elsewhere.
    std::vector<std::optional<Neighbourhood>> reaches;
    /// By parameter: in the middle of the call, the slowest coordinate alone decides the subscript
    /// in that dimension.
    std::vector<bool> followsSlowest;
    /// For one position, without those that only compute the subscripts of `gathers`.
    int64_t instructions = 0;

    bool readsNeighbours() const;
};

/// By parameter: the constants on which the counts of loops depend, or subscripts that also depend
/// on the position.
std::vector<bool> constantsOfReach(const ir::Kernel& kernel);

} // namespace brook::analysis
