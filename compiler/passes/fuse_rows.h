// Joins reductions of rows, and the maps around them, into one kernel. A group keeps its rows in
// registers, and joins their values in the order of any other reduction.
#pragma once

#include "passes/tile_shape.h"

namespace brook::passes {

/// Each stage runs at all the positions, or once for each row. A stream or a stage of lower rank
/// has the slowest dimensions, and an input may repeat where its extent is 1.
struct RowChain {
    struct Stage : passes::Stage {
        int rank = 0;
        bool isOfWholeRows = false; ///< It runs once for each.
    };

    int rank = 0;
    std::array<int32_t, ir::maxRank> extents{};
    std::vector<Stage> stages;
};

struct FusedRows {
    ir::Kernel kernel;
    int32_t positions = 0; ///< It runs on a line of so many.
    int rowsInGroup = 0;
};

constexpr int longestFusedRow = 16384;

/// Each stream in `parameters` is a gather array or a scatter array, of its own rank. Gives nothing
/// if a row's values do not fit a group.
std::optional<FusedRows> fuseRows(const RowChain& chain, const GroupLimits& limits,
                                  const std::vector<ir::Parameter>& parameters);

} // namespace brook::passes
