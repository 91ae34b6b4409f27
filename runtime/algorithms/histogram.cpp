#include "histogram_kernels.h"
#include "kernels/sizes.h"
#include "types.h"

#include <cmath>

namespace brook::algorithms {
namespace {

/// Counts of one dimension are of all the values. Others have the bins in place of `dimension`.
Lines linesOf(In values, Out counts, int dimension) {
    typeOf(counts);
    dimension = dimensionOf(values, dimension);
    if (counts.shape().rank() == 1) return Lines::through(values);
    requireShape(counts, "counts",
                 withExtent(values.shape(), dimension, counts.shape()[dimension]));
    return Lines::along(values, dimension);
}

/// The kernels take the values' bits as `type`.
void countInto(In values, Scalar type, Value low, Value high, Out counts, int dimension) {
    const Lines lines = linesOf(values, counts, dimension);
    requireRoomFor(lines.length, counts, "counts");
    if (counts.size() == 0) return;
    const int bins = static_cast<int>(counts.size() / (lines.outer * lines.inner));
    const stream from = aliasOf(values, lines.shape(), typeOf(type));
    const stream found = zerosBeside(values, lines.withLength(bins).shape(), typeOf(Scalar::I32));
    if (lines.length > 0 && lines.outer * lines.inner == 1 && bins <= HISTOGRAM_SHARED_BINS) {
        runOver(brookCountInTiles_kernel, piecesOf(lines.length, HISTOGRAM_TILE) * MEMBERS);
        const uint64_t lowBits = bitsOf(low, "low", type);
        brookCountInTiles(aliasOf(from, Shape(piecesOf(lines.length, 4)), bytes(4 * sizeOf(type))),
                          static_cast<int>(lines.length), {&lowBits, typeOf(type)}, high, bins,
                          aliasOf(found, Shape(bins)));
    } else if (lines.length > 0) {
        runOver(brookCountInLines_kernel, lines.inner, lines.length, lines.outer);
        brookCountInLines(from, low, high, bins, found);
    }
    deliverConverted(found, counts);
}

} // namespace

void histogram(In values, Out counts, int dimension) {
    perform("histogram", {&counts}, [&] {
        // Without its sign, a negative number is past every bin.
        const Scalar type = integerOf(values, "values");
        const Scalar wide = type == Scalar::U8 ? type : computedTypeOf(type);
        countInto(converted(values, wide), ir::unsignedOfSize(sizeOf(wide)), 0, 0, counts,
                  dimension);
    });
}

void histogram(In values, Out counts, double low, double high, int dimension) {
    perform("histogram", {&counts}, [&] {
        const Scalar type =
            valueTypeOf(scalarOf(values, "values")) == Scalar::F32 ? Scalar::F32 : Scalar::F64;
        const auto inType = [&](double value) {
            return ir::Constant::fromDouble(type, value).asDouble();
        };
        if (!(inType(low) < inType(high)) ||
            !std::isfinite(inType((high - low) * static_cast<double>(counts.size()))))
            refuse("'low' must be below 'high', and their distance times the bins must be finite");
        countInto(converted(values, type), type, low, high, counts, dimension);
    });
}

} // namespace brook::algorithms
