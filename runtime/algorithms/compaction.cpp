#include "compaction_kernels.h"
#include "fill.h"
#include "kernels/sizes.h"
#include "moves.h"
#include "scan.h"

namespace brook::algorithms {
namespace {

/// The flags as a 1D stream of bytes.
stream asBytes(In flags) {
    const Scalar type = scalarOf(flags, "flags");
    return aliasOf(sizeOf(type) == 1 ? stream(flags) : converted(flags, Scalar::Bool),
                   Shape(countOf(flags.shape())), typeOf(Scalar::U8));
}

/// How many flags are set up to the end of each tile.
stream endsOfTiles(const stream& flags) {
    const int length = static_cast<int>(flags.size());
    const int whole = length / COMPACTION_TILE;
    const int tiles = static_cast<int>(piecesOf(length, COMPACTION_TILE));
    const stream counts = scratchBeside(flags, Shape(tiles), typeOf(Scalar::I32));
    Kernel{brookCountFlags}(domainOf(flags, Shape(0), Shape(whole * COMPACTION_TILE)),
                            domainOf(counts, Shape(0), Shape(whole)));
    Kernel{brookCountFlags}(domainOf(flags, Shape(whole * COMPACTION_TILE), Shape(length)),
                            domainOf(counts, Shape(whole), Shape(tiles)));
    return aliasOf(scanned(aliasOf(counts, Shape(1, tiles, 1))), Shape(tiles));
}

stream keptSlices(In values, const Lines& lines, const stream& flags);

stream kept(In values, const stream& flags) {
    const ElementType type = typeOf(values);
    if (values.size() == 0) return scratchBeside(values, Shape(0), type);
    if (type.size != unitOf(values) || type.size > sizeof(ulong)) {
        const stream slices = keptSlices(values, Lines::through(values), flags);
        return aliasOf(slices, Shape(countOf(slices.shape())));
    }
    const Shape fours(piecesOf(countOf(values.shape()), 4));
    const stream from = aliasOf(values, fours, bytes(4 * type.size));
    const stream ends = endsOfTiles(flags);
    const int tiles = static_cast<int>(ends.size());
    int count = 0;
    download(domainOf(ends, Shape(tiles - 1), Shape(tiles)), &count);
    const stream to = scratchBeside(values, Shape(count), type);
    if (count == 0) return to;
    Kernel{brookCompact_kernel}.over(positions(int64_t{tiles} * MEMBERS), from,
                                     aliasOf(flags, fours, elementTypeOf<uchar4>()), ends,
                                     inUnits(to));
    return to;
}

stream keptSlices(In values, const Lines& lines, const stream& flags) {
    const stream indices = kept(positionsBeside(values, flags.shape()), flags);
    return taken(aliasOf(values, lines.shape()), aliasOf(indices, Lines::through(indices).shape()));
}

} // namespace

stream compact(In values, In flags) {
    return produce("compact", [&] {
        typeOf(values);
        requireShape(flags, "flags", values.shape());
        return kept(values, asBytes(flags));
    });
}

stream compact(In values, In flags, int dimension) {
    return produce("compact", [&] {
        const Lines lines = Lines::along(values, dimension);
        requireShape(flags, "flags", Shape(lines.length));
        const stream slices = keptSlices(values, lines, asBytes(flags));
        return aliasOf(
            slices, withExtent(values.shape(), dimensionOf(values, dimension), slices.shape()[1]));
    });
}

} // namespace brook::algorithms
