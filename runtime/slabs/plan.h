// Which site runs which slab of a job, and where the slab's values lie meanwhile.
#pragma once

#include "slabs/cuts.h"

namespace brook::runtime::slabs {

enum class Placement : uint8_t {
    InBlock,
    InWindow,
    /// The site accumulates into a copy of its own, which the host joins to the array afterwards.
    InPrivateCopy,
};

/// So many slabs pass through a device at once: one comes in, one runs and one goes out.
constexpr int laneCount = 3;

struct Assignment {
    int site = 0;
    Slab slab;
    std::vector<Placement> placements{}; ///< By value.
    /// If the slab does not fit the site: thinner ones, which pass through it in turn.
    std::vector<Slab> passes{};
    /// Assignments that may write the same bytes have different waves, which run in order.
    int wave = 0;
    int64_t bytes = 0; ///< Of the site's memory that it needs, if that site spills.
};

struct Plan {
    Axis axis;
    std::vector<Assignment> assignments{}; ///< Along the axis.
    int waveCount = 1;
    const char* whyWhole = nullptr; ///< For a large job that is not cut.
    const char* whyNever = nullptr; ///< For a group whose calls must run one by one.
};

/// Temporaries share a window where they share a block. Other values have one each.
using WindowKey = std::pair<const Block*, int>;
WindowKey windowKeyOf(const Job& job, int value);

/// Whether the value's window has room for an array's stray loads.
bool hasMargins(const Job& job, int value, const Site& site);

struct WindowNeeds {
    int64_t size = 0;
    RangeSet bytes;
    bool isStored = false;
};

/// For the assignment's slab, or one of its passes.
std::map<WindowKey, WindowNeeds> windowNeedsOf(const Job& job, const Assignment& assignment,
                                               const Slab& slab, const Site& site);

/// Every value of the job must have a block.
Plan planOf(const Job& job, const Sites& sites, const Store& store, Footprints& footprints);

/// "along y at 512, 1024, over 3 devices"
std::string describeCuts(const Plan& plan, const Sites& sites);
/// What else BRT_FUSION=explain says of it.
std::vector<std::string> remarksOn(const Plan& plan, const Job& job, const Sites& sites);

} // namespace brook::runtime::slabs
