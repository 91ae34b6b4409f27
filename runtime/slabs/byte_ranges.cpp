#include "slabs/byte_ranges.h"

namespace brook::runtime::slabs {

Range Range::around(const Box& box, int64_t elementBytes) {
    if (box.count() == 0) return {};
    const int64_t first = box.offset();
    int64_t last = first;
    for (int dimension = 0; dimension < ir::maxRank; ++dimension)
        last += (box.extents[dimension] - 1) * box.strides[dimension];
    return {first * elementBytes, (last + 1) * elementBytes};
}

void RangeSet::add(Range range) {
    if (range.size() == 0) return;
    const auto first = std::ranges::lower_bound(ranges_, range.first, {}, &Range::end);
    const auto end = std::ranges::upper_bound(ranges_, range.end, {}, &Range::first);
    if (first != end)
        range = {std::min(range.first, first->first), std::max(range.end, end[-1].end)};
    ranges_.insert(ranges_.erase(first, end), range);
}

std::vector<Range> RangeSet::gapsIn(Range range) const {
    std::vector<Range> gaps;
    for (auto next = std::ranges::upper_bound(ranges_, range.first, {}, &Range::end);
         next != ranges_.end() && next->first < range.end; ++next) {
        if (range.first < next->first) gaps.push_back({range.first, next->first});
        range.first = next->end;
    }
    if (range.size() > 0) gaps.push_back(range);
    return gaps;
}

int64_t RangeSet::size() const {
    int64_t total = 0;
    for (const Range& each : ranges_) total += each.size();
    return total;
}

} // namespace brook::runtime::slabs
