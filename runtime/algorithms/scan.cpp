#include "scan.h"

#include "api/prefix_sum.h"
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

/// Scratch memory for the totals of all pieces of the lines but their last.
stream roomForTotals(In from, int64_t pieces) {
    return scratchBeside(from, withExtent(from.shape(), 1, std::max<int64_t>(pieces - 1, 1)),
                         typeOf(from));
}

stream carriesOf(const stream& totals, const Scan& scan) {
    return totals.shape()[1] > 1 ? scanned(totals, {scan.op}) : totals;
}

/// A CPU takes as many tiles at once as its caches still hold when it reads them again. Each round
/// scans all the totals anew, so the number of rounds is capped.
int64_t tilesInRound(In from, int64_t tiles) {
    const int threads = traitsOf(from).poolThreads;
    if (threads == 0 || from.shape()[0] > 1 || traitsOf(from).slabs > 1) return tiles;
    constexpr int64_t bytesOfThread = 1 << 20;
    constexpr int64_t mostRounds = 256;
    return std::max<int64_t>(threads * bytesOfThread / (SCAN_TILE * typeOf(from).size),
                             tiles / mostRounds);
}

stream inFours(In lines) {
    return aliasOf(lines, Shape(lines.shape()[0], piecesOf(lines.shape()[1], 4)),
                   bytes(4 * typeOf(lines).size));
}

stream summedInOnePass(In from, const Lines& lines, const Scan& scan) {
    const int64_t tiles = piecesOf(lines.length, SCAN_TILE);
    int64_t slots = 1;
    for (int64_t count = tiles; count > 1; count = piecesOf(count, MEMBERS)) slots += count;
    const stream to = scratchLike(from);
    Kernel{brookSumInOnePass_kernel}.over(
        positions(tiles * MEMBERS, lines.outer), inFours(from), *scan.first, scan.isExclusive,
        static_cast<int>(tiles), zerosBeside(from, Shape(1), typeOf(Scalar::I32)),
        zerosBeside(from, Shape(lines.outer, slots, 2), typeOf(from)), inFours(to));
    return to;
}

stream scannedByTiles(In given, const Lines& lines, const Scan& scan, const Kernel& total,
                      const Kernel& kernel) {
    const auto inRows = [&](In each) { return aliasOf(each, Shape(lines.outer, each.shape()[1])); };
    const auto part = [&](In each, int64_t first, int64_t end) {
        return domainOf(inRows(each), Shape(0, first), Shape(lines.outer, end));
    };
    const int64_t tiles = piecesOf(lines.length, SCAN_TILE);
    const int64_t round = tilesInRound(given, tiles);
    const stream totals = roomForTotals(given, tiles);
    const stream to = scratchLike(given);
    for (int64_t first = 0; first < tiles; first += round) {
        const int64_t end = std::min(first + round, tiles - 1);
        total(part(given, first * SCAN_TILE, end * SCAN_TILE), part(totals, first, end));
        const stream carries = carriesOf(totals, scan);
        const int64_t count = std::min(round, tiles - first);
        kernel.over(positions(count * MEMBERS, lines.outer), inFours(given), inRows(carries),
                    *scan.first, scan.isExclusive, static_cast<int>(count), static_cast<int>(first),
                    inFours(to));
    }
    return to;
}

/// Whether one thread's serial scan of a line is faster than reading it twice on all of a CPU's
/// threads.
bool isFasterAlone(In from, const Scan& scan) {
    constexpr size_t shortLine = 1 << 16;
    const int threads = traitsOf(from).poolThreads;
    return scan.op == Plus && !isFloat(scalarOf(from, "from")) && threads > 0 &&
           traitsOf(from).slabs == 1 && from.shape() == Lines::through(from).shape() &&
           (threads <= 2 || from.size() <= shortLine);
}

stream summedAlone(In from, const Scan& scan) {
    const int64_t eights = piecesOf(countOf(from.shape()), 8);
    const auto inEights = [&](In each) {
        return aliasOf(each, Shape(eights), bytes(8 * typeOf(each).size));
    };
    const stream to = scratchLike(from);
    Kernel{brookSumAlone_kernel}.over(positions(1), inEights(from), *scan.first, scan.isExclusive,
                                      static_cast<int>(eights), inEights(to));
    return to;
}

// For floats the shape alone chooses the method, so they are joined in one order on every device.
stream scannedFromFirst(In from, const Scan& scan) {
    const Lines lines = Lines::along(from, 1);
    if (isFasterAlone(from, scan)) return summedAlone(from, scan);
    if (lines.inner == 1 && lines.length >= SCAN_TILE / 4 &&
        (lines.outer == 1 || lines.length % 4 == 0)) {
        if (scan.op == Plus && !isFloat(scalarOf(from, "from")) && traitsOf(from).letsGroupsWait)
            return summedInOnePass(from, lines, scan);
        if (scan.op == Plus)
            return scannedByTiles(from, lines, scan, brookSum_kernel, brookScanSums_kernel);
        if (scan.op == Times)
            return scannedByTiles(from, lines, scan, brookProduct_kernel, brookScanProducts_kernel);
        if (scan.op == Minimum)
            return scannedByTiles(from, lines, scan, brookMin_kernel, brookScanMinima_kernel);
        if (scan.op == Maximum)
            return scannedByTiles(from, lines, scan, brookMax_kernel, brookScanMaxima_kernel);
    }
    return runtime::scannedByRuns(from, scan.op, scan.isExclusive, *scan.first,
                                  [&](In totals) { return scanned(totals, {scan.op}); });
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
