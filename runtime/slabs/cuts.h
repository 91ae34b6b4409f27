// Where a job is cut, and what each slab of it needs.
#pragma once

#include "slabs/footprints.h"

namespace brook::runtime::slabs {

/// The line along which a job is cut: the slowest dimension in which its root has several
/// positions.
struct Axis {
    explicit Axis(const Job& job);

    int dimension = 0;
    /// A reduction has only one result along it. The line then counts the values of a block.
    bool cutsBlocks = false;
    int64_t length = 0;
    int64_t unit = 1; ///< Cuts lie at multiples of this, so that none splits a group or a block.
    const char* whyUncut = nullptr;
};

/// A job between two cuts.
struct Slab {
    Range along{};
    std::vector<Share> shares{}; ///< By stage.
    std::vector<Run> runs{};     ///< If the cuts go through a reduction's blocks.
    // By value.
    std::vector<Footprint> touched{};
    std::vector<Footprint> stored{};
};

/// All of a job, with every array taken whole, which needs no analysis.
Slab roughWhole(const Job& job);
/// Later stages decide where earlier ones run, so a chain of stencils gets one deep halo.
Slab slabOf(const Job& job, const Axis& axis, Range along, Footprints& footprints);

/// A large stream of the root's own shape, or -1. The job is cut where that is shared out.
int leaderOf(const Job& job, const Store& store);
/// For each site where its slab begins, and then the axis's length.
std::vector<int64_t> cutsOf(const Job& job, const Axis& axis, const Store& store, int siteCount);

} // namespace brook::runtime::slabs
