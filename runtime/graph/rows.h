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

/// The extent of the slowest dimension.
template <typename Shaped> int32_t rowCountOf(const Shaped& shaped) {
    return shaped.extents[shaped.rank - 1];
}

/// Whether the node runs at all the positions or once for each row, and resizes no input.
bool fitsRows(const Node& node, const RowShape& rows);

/// Whether a reduction has one result for each row, and rows that can stay on the chip.
bool mayJoinRows(const Call& call, const codegen::LaunchHeader& blocks);

/// Why the pending value that a parameter reads cannot pass within such rows, or null.
const char* whyNotInRows(const Node& reader, int parameter, const RowShape& rows);

/// The rows of a reduction that `root` needs, if a call goes over them again with its results.
std::optional<RowShape> rowsOf(const Node& root, const Nodes& nodes);

} // namespace brook::runtime::graph
