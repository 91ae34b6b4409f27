// Which calls can run together row by row: reductions of rows, and the maps around them.
#pragma once

#include "graph/node.h"

namespace brook::runtime::graph {

/// The shape whose rows are reduced.
struct RowShape {
    int rank = 0;
    Extents extents{};

    template <typename Shaped> bool isAll(const Shaped& other) const {
        return other.rank == rank && other.extents == extents;
    }
    /// A lower rank has the slowest dimensions.
    bool isOneForEachRow(int otherRank, const Extents& other) const;
};

/// Whether a reduction is worth holding back, in case later calls use each row's result.
bool mayJoinRows(const Call& call, Cells cells, const codegen::LaunchHeader& blocks);

/// Why the pending value that a parameter reads cannot pass within such rows, or null.
const char* whyNotInRows(const Node& reader, int parameter, const RowShape& rows);

/// The rows of a reduction that `root` needs, if a call goes over them again with its results.
std::optional<RowShape> rowsOf(const Node& root, const Nodes& nodes);

} // namespace brook::runtime::graph
