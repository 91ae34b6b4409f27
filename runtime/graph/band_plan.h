// Cuts a group into bands along the slowest dimension, whose steps this file calls rows. Its
// members may have different shapes: each computes the rows that later ones read in that band.
#pragma once

#include "graph/group.h"

#include <map>

namespace brook::runtime::graph {

struct RowRange {
    int32_t first = 0;
    int32_t end = 0;

    int32_t count() const { return end - first; }
    void include(RowRange other);
    bool operator==(const RowRange&) const = default;
};

struct BandPlan {
    /// It may take some milliseconds for each member that gathers.
    explicit BandPlan(const Group& group);

    const char* whyNever = nullptr;
    int bandCount = 0;
    // By member, and then by band.
    std::vector<std::vector<RowRange>> computed;
    std::vector<std::vector<RowRange>> stored; ///< No two bands store the same row.
    /// By member and parameter: where an output lies in a thread's scratch memory, unless it is
    /// written straight to its stream.
    std::map<std::pair<int, int>, size_t> offsets;
    size_t scratchBytes = 0;
};

size_t rowBytesOf(const Node& node, int parameter);

} // namespace brook::runtime::graph
