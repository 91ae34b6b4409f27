#include "api/prefix_sum.h"

#include "api/library/library.h"

namespace brook::runtime {

BasicStream scannedByRuns(const BasicStream& from, int op, bool isExclusive,
                          const BasicStream& first,
                          const std::function<BasicStream(const BasicStream&)>& scanTotals) {
    const View& lines = usableView(from);
    const auto [inner, length, outer, unused] = lines.extents;
    const auto linesOf = [&](int32_t otherLength) {
        Extents extents = lines.extents;
        extents[1] = otherLength;
        const View room = View::scratch(lines.device(), lines.rank, extents, lines.type());
        room.leaveUndefined();
        return streamOf(room);
    };
    // Nothing needs the total of a line's last run.
    const auto runs = static_cast<int32_t>(codegen::divideRoundingUp(length, SCAN_RUN));
    BasicStream totals = linesOf(std::max(runs - 1, 1));
    if (runs > 1) Kernel{brookTotalRuns_kernel}(from, op, totals);
    if (runs > 2) totals = scanTotals(totals);
    BasicStream to = linesOf(length);
    Kernel{brookScanByRuns_kernel}.over(uint4(inner, runs, outer, 1), from, totals, first,
                                        static_cast<int>(first.size()), op, isExclusive, length,
                                        to);
    return to;
}

} // namespace brook::runtime
