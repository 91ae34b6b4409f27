// Ranges of the bytes of a block.
#pragma once

#include "launch/box.h"

#include <algorithm>
#include <vector>

namespace brook::runtime::slabs {

struct Range {
    int64_t first = 0;
    int64_t end = 0;

    int64_t size() const { return std::max<int64_t>(end - first, 0); }
    Range within(const Range& other) const {
        return {std::max(first, other.first), std::min(end, other.end)};
    }
    bool meets(const Range& other) const { return within(other).size() > 0; }
    /// From the first element of a box to its last, with any gaps between them.
    static Range around(const Box& box, int64_t elementBytes);
};

class RangeSet {
public:
    void add(Range range);
    /// The parts of the range that it lacks.
    std::vector<Range> gapsIn(Range range) const;
    /// In order. No two touch.
    const std::vector<Range>& ranges() const { return ranges_; }
    int64_t size() const;

private:
    std::vector<Range> ranges_;
};

} // namespace brook::runtime::slabs
