#include "scan.h"

#include "fill.h"
#include "fold_kernels.h"
#include "ir/fold.h"
#include "kernels/sizes.h"
#include "scan_kernels.h"

namespace brook::algorithms {
namespace {

stream identityBeside(In model, int op) {
    const Scalar type = scalarOf(model, "from");
    const Scalar value = valueTypeOf(type);
    const uint64_t bits = identityOf(opOf(static_cast<ir::Join>(op + 1)), value).bits;
    const stream identity = scratchBeside(model, Shape(1), typeOf(type));
    fillWith(identity, {&bits, typeOf(value)}, "first");
    return identity;
}

/// The totals of all pieces of the lines but their last, scanned.
stream carriesOf(In from, int64_t pieces, const Scan& scan,
                 const std::function<void(const stream&)>& total) {
    const stream totals = scratchBeside(
        from, withExtent(from.shape(), 1, std::max<int64_t>(pieces - 1, 1)), typeOf(from));
    if (pieces > 1) total(totals);
    return pieces > 2 ? scanned(totals, {scan.op}) : totals;
}

stream scannedByRuns(In from, const Lines& lines, const Scan& scan) {
    const int64_t runs = piecesOf(lines.length, SCAN_RUN);
    const stream carries = carriesOf(
        from, runs, scan, [&](const stream& totals) { brookTotalRuns(from, scan.op, totals); });
    const stream to = scratchLike(from);
    runOver(brookScanByRuns_kernel, lines.inner, runs, lines.outer);
    brookScanByRuns(from, carries, *scan.first, static_cast<int>(scan.first->size()), scan.op,
                    scan.isExclusive, static_cast<int>(lines.length), to);
    return to;
}

template <typename Total, typename Kernel>
stream scannedByTiles(In given, const Lines& lines, const Scan& scan, const Total& total,
                      const Kernel& kernel) {
    const int64_t tiles = piecesOf(lines.length, SCAN_TILE);
    const stream from = aliasOf(given, Shape(lines.outer, lines.length));
    const stream carries = carriesOf(given, tiles, scan, [&](const stream& totals) {
        total(from.domain(Shape(0, 0), Shape(lines.outer, (tiles - 1) * SCAN_TILE)),
              aliasOf(totals, Shape(lines.outer, tiles - 1)));
    });
    const stream to = scratchLike(given);
    const auto inFours = [&](In each) {
        return aliasOf(each, Shape(lines.outer, piecesOf(lines.length, 4)),
                       bytes(4 * typeOf(each).size));
    };
    runOver(kernel, tiles * MEMBERS, lines.outer);
    kernel(inFours(from), aliasOf(carries, Shape(lines.outer, carries.shape()[1])), *scan.first,
           scan.isExclusive, static_cast<int>(tiles), inFours(to));
    return to;
}

// The shape alone chooses the method, so floats are joined in one order on every device.
stream scannedFromFirst(In from, const Scan& scan) {
    const Lines lines = Lines::along(from, 1);
    if (lines.inner == 1 && lines.length >= SCAN_TILE / 4 &&
        (lines.outer == 1 || lines.length % 4 == 0)) {
        if (scan.op == Plus)
            return scannedByTiles(from, lines, scan, brookSum_kernel, brookScanSums_kernel);
        if (scan.op == Times)
            return scannedByTiles(from, lines, scan, brookProduct_kernel, brookScanProducts_kernel);
        if (scan.op == Minimum)
            return scannedByTiles(from, lines, scan, brookMin_kernel, brookScanMinima_kernel);
        if (scan.op == Maximum)
            return scannedByTiles(from, lines, scan, brookMax_kernel, brookScanMaxima_kernel);
    }
    return scannedByRuns(from, lines, scan);
}

void scanInto(const char* name, In from, Out to, Operator op, bool isExclusive, int dimension) {
    perform(name, {&to}, [&] {
        const Lines lines = Lines::along(from, dimension);
        scalarOf(from, "from");
        const Scalar type = scalarOf(to, "to");
        requireShape(to, "to", from.shape());
        if (from.size() == 0) return;
        const stream wide =
            aliasOf(converted(converted(from, type), computedTypeOf(type)), lines.shape());
        // A narrow type has its own lowest and highest values.
        const stream first = converted(identityBeside(to, op), computedTypeOf(type));
        deliverConverted(scanned(wide, {op, isExclusive, first}), to);
    });
}

} // namespace

stream scanned(In from, const Scan& scan) {
    const Scalar type = scalarOf(from, "from");
    const ElementType bits = typeOf(scan.op <= Times ? withSign(type) : type);
    const stream first = scan.first ? *scan.first : identityBeside(from, scan.op);
    const stream result =
        scannedFromFirst(aliasOf(from, from.shape(), bits),
                         {scan.op, scan.isExclusive, aliasOf(first, first.shape(), bits)});
    return aliasOf(result, from.shape(), typeOf(type));
}

void inclusiveScan(In from, Out to, Operator op, int dimension) {
    scanInto("inclusiveScan", from, to, op, false, dimension);
}

void exclusiveScan(In from, Out to, Operator op, int dimension) {
    scanInto("exclusiveScan", from, to, op, true, dimension);
}

} // namespace brook::algorithms
