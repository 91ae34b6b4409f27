#include "bin_edges.h"
#include "histogram_kernels.h"
#include "kernels/sizes.h"
#include "support/text.h"
#include "types.h"

#include <algorithm>
#include <cfloat>

namespace brook::algorithms {
namespace {

/// A 1D `counts` is one histogram of all the values. Any other has the values' shape, with the bins
/// in place of `dimension`.
Lines linesOf(In values, Out counts, int dimension) {
    typeOf(counts);
    dimension = dimensionOf(values, dimension);
    if (counts.shape().rank() == 1) return Lines::through(values);
    requireShape(counts, "counts",
                 withExtent(values.shape(), dimension, counts.shape()[dimension]));
    return Lines::along(values, dimension);
}

/// An alias in which each element is four values.
template <typename T> stream inFours(In values) {
    return aliasOf(values, Shape(piecesOf(countOf(values.shape()), 4)), bytes(4 * sizeof(T)));
}

/// Buckets pay for their second pass if the bins are too many for a core's own cache, and the
/// values too many to be lost among them.
bool suitsBuckets(In values, int bins) {
    constexpr int fewestBins = 1 << 19;
    return traitsOf(values).poolThreads > 0 && bins >= fewestBins &&
           bins <= HISTOGRAM_MOST_BUCKETS * HISTOGRAM_BUCKET && countOf(values.shape()) >= bins / 2;
}

template <typename T, typename Real>
void countInBuckets(In values, const BinEdges<T, Real>& bins, In edges, Out counts) {
    // A few tiles for each thread, unless most of their links would then stay empty.
    constexpr int64_t longestTile = 1 << 28;
    const int64_t length = countOf(values.shape());
    const int buckets = bins.lastBin / HISTOGRAM_BUCKET + 1;
    const int64_t links = std::clamp<int64_t>(
        piecesOf(length, int64_t{4} * traitsOf(values).poolThreads * HISTOGRAM_LINK), buckets,
        longestTile / HISTOGRAM_LINK);
    const int64_t tileLength = links * HISTOGRAM_LINK;
    const int64_t tiles = piecesOf(length, tileLength);
    const auto table = [&](int64_t width, Scalar type) {
        return scratchBeside(values, Shape(tiles, width), typeOf(type));
    };
    const stream dealt = table((links + buckets) * HISTOGRAM_LINK, Scalar::U16);
    const stream earlier = table(links + buckets, Scalar::I32);
    const stream ends = table(buckets, Scalar::I32);
    Kernel{brookDealToBuckets_kernel}.over(positions(tiles), inFours<T>(values), length, tileLength,
                                           bins.lowest, bins.highest, bins.origin, bins.scale,
                                           bins.slack, edges, bins.lastBin, dealt, earlier, ends);
    Kernel{brookCountBuckets}.over(
        positions(buckets),
        aliasOf(dealt, Shape(tiles, dealt.shape()[1] / 4), elementTypeOf<ushort4>()), earlier, ends,
        tiles, buckets, aliasOf(counts, Shape(bins.lastBin + 1)));
}

/// The kernels take the values' bits as T. `findEdges` gets the number of bins.
template <typename T, typename Real>
void countInto(In values, Out counts, int dimension,
               const std::function<BinEdges<T, Real>(int)>& findEdges) {
    const Lines lines = linesOf(values, counts, dimension);
    requireRoomFor(lines.length, counts, "counts");
    if (counts.size() == 0) return;
    const int count = static_cast<int>(counts.size() / (lines.outer * lines.inner));
    const stream found = zerosBeside(values, lines.withLength(count).shape(), typeOf(Scalar::I32));
    if (lines.length == 0) return deliverConverted(found, counts);

    const BinEdges<T, Real> bins = findEdges(count);
    const Shape edgeCount(std::max<int64_t>(std::ssize(bins.edges), 1));
    const stream edges = scratchBeside(values, edgeCount, elementTypeOf<T>());
    if (!bins.edges.empty()) upload(bins.edges.data(), edges);
    const stream from = aliasOf(values, lines.shape(), elementTypeOf<T>());
    if (lines.outer * lines.inner == 1 && count <= HISTOGRAM_SHARED_BINS) {
        Kernel{brookCountInTiles_kernel}.over(
            positions(piecesOf(lines.length, HISTOGRAM_TILE) * MEMBERS), inFours<T>(from),
            static_cast<int>(lines.length), bins.lowest, bins.highest, bins.origin, bins.scale,
            bins.slack, edges, bins.lastBin, aliasOf(found, Shape(count)));
    } else if (lines.outer * lines.inner == 1 && suitsBuckets(from, count)) {
        countInBuckets(from, bins, edges, found);
    } else {
        Kernel{brookCountInLines_kernel}.over(positions(lines.inner, lines.length, lines.outer),
                                              from, bins.lowest, bins.highest, bins.origin,
                                              bins.scale, bins.slack, edges, bins.lastBin, found);
    }
    deliverConverted(found, counts);
}

/// T has no sign, so that a negative number is past every bin.
template <typename T> void countIntegers(In values, Out counts, int dimension) {
    countInto<T, int>(values, counts, dimension,
                      [](int bins) { return BinEdges<T, int>{.lastBin = bins - 1}; });
}

template <typename T, typename Real>
void countInRange(In values, Out counts, int dimension, long double low, long double high) {
    const bool hasIntegers = !isFloat(scalarOf(values, "values"));
    countInto<T, Real>(
        converted(values, *findScalar(elementTypeOf<T>())), counts, dimension,
        [&](int bins) { return findBinEdges<T, Real>({low, high, hasIntegers, bins}); });
}

} // namespace

void histogram(In values, Out counts, int dimension) {
    perform("histogram", {&counts}, [&] {
        const Scalar type = integerOf(values, "values");
        if (type == Scalar::U8) return countIntegers<uchar>(values, counts, dimension);
        const auto count =
            sizeOf(type) == sizeof(ulong) ? countIntegers<ulong> : countIntegers<uint>;
        count(converted(values, computedTypeOf(type)), counts, dimension);
    });
}

void histogram(In values, Out counts, long double low, long double high, int dimension) {
    perform("histogram", {&counts}, [&] {
        const Scalar type = valueTypeOf(scalarOf(values, "values"));
        const long double largest = type == Scalar::F32 ? FLT_MAX : DBL_MAX;
        if (!(low < high && low >= -largest && high <= largest))
            refuse(concat("'low' must be below 'high', and both finite as ",
                          type == Scalar::F32 ? "floats" : "doubles"));
        const auto count = type == Scalar::F32   ? countInRange<float, float>
                           : type == Scalar::I64 ? countInRange<long, double>
                           : type == Scalar::U64 ? countInRange<ulong, double>
                                                 : countInRange<double, double>;
        count(values, counts, dimension, low, high);
    });
}

} // namespace brook::algorithms
