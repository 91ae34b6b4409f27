#include "api/prefix_sum.h"

#include "api/library/library.h"

namespace brook::runtime {

BasicStream scannedByRuns(const BasicStream& from, int op, bool isExclusive,
                          const BasicStream& first,
                          const std::function<BasicStream(const BasicStream&)>& scanTotals) {
    const View& lines = usableView(from);
    const bool isRow = lines.rank == 1;
    const int along = isRow ? 0 : 1;
    const auto withLength = [&](int32_t length) {
        Extents extents = lines.extents;
        extents[along] = length;
        return extents;
    };
    const auto roomFor = [&](int32_t length) {
        const View room =
            View::scratch(lines.device(), lines.rank, withLength(length), lines.type());
        room.leaveUndefined();
        return streamOf(room);
    };
    const Kernel total = isRow ? Kernel(brookTotalRunsOfRow_kernel) : brookTotalRunsOfLines_kernel;
    const Kernel scan = isRow ? Kernel(brookScanRunsOfRow_kernel) : brookScanRunsOfLines_kernel;

    // Nothing needs the total of a line's last run.
    const int32_t length = lines.extents[along];
    const auto runs = static_cast<int32_t>(codegen::divideRoundingUp(length, SCAN_RUN));
    BasicStream totals = roomFor(std::max(runs - 1, 1));
    if (runs > 1) total(from, op, totals);
    if (runs > 2) totals = scanTotals(totals);
    BasicStream to = roomFor(length);
    const auto [x, y, z, w] = withLength(runs);
    scan.over(uint4(x, y, z, w), from, totals, first, static_cast<int>(first.size()), op,
              isExclusive, length, to);
    return to;
}

} // namespace brook::runtime
