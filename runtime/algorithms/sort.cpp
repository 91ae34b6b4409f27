#include "fill.h"
#include "kernels/sizes.h"
#include "moves.h"
#include "permute.h"
#include "scan.h"
#include "sort_kernels.h"

#include <algorithm>
#include <cmath>

namespace brook::algorithms {
namespace {

/// Ranking takes one launch in place of several for each byte, but its work is quadratic in a row.
constexpr int longestRowToRank = 512;
/// The keys in a CPU's tile. Longer tiles leave fewer counts to scan, but fewer tasks for threads.
constexpr int tileOfOneMember = 1 << 16;

/// Rows of keys as uint or ulong, and of the uints that go with them.
struct Pairs {
    stream keys;
    stream values; ///< A dummy element, if the sort has no values.
};

/// The `rule` by which `ordered` in sort_kernels.br maps keys of this type.
ulong3 ruleFor(Scalar type, Order order) {
    const bool isIeee = isFloat(type) && !isFixedPoint(type);
    const ulong sign = ulong{1} << (ir::bitsOf(type) - 1);
    return {isIeee || (isInteger(type) && isSigned(type)) ? sign : 0,
            isIeee ? bitsOf(AnyValue(INFINITY), "", type) : 0,
            order == Descending ? sign | (sign - 1) : 0};
}

class RowSorter {
public:
    RowSorter(const Shape& shape, ulong3 rule, bool hasValues)
        : rule_(rule), hasValues_(hasValues), rows_(shape[0]), length_(static_cast<int>(shape[1])) {
    }

    Pairs sorted(Pairs pairs, int keyBits) const {
        if (length_ <= longestRowToRank) {
            Pairs placed = roomFor(pairs);
            Kernel{brookPlaceByRank_kernel}(pairs.keys, pairs.values, rule_, hasValues_, length_,
                                            placed.keys, placed.values);
            return placed;
        }
        const bool isAlone = traitsOf(pairs.keys).poolThreads > 0;
        for (int shift = 0; shift < keyBits; shift += 8)
            pairs = isAlone ? passedAlone(pairs, shift) : passedInGroups(pairs, shift);
        return pairs;
    }

private:
    static Pairs roomFor(const Pairs& pairs) {
        return {scratchLike(pairs.keys), scratchLike(pairs.values)};
    }

    stream countsFor(const Pairs& pairs, int64_t tiles) const {
        return scratchBeside(pairs.keys, Shape(rows_, tiles, SORT_DIGITS), typeOf(Scalar::I32));
    }

    Pairs passedInGroups(const Pairs& pairs, int shift) const {
        const int tiles = static_cast<int>(piecesOf(length_, SORT_TILE));
        const stream counts = countsFor(pairs, tiles);
        Kernel{brookCountDigits_kernel}(pairs.keys, rule_, shift, length_, tiles, counts);
        const stream ends = scanned(counts);
        Pairs placed = roomFor(pairs);
        Kernel{brookPlaceTiles_kernel}.over(positions(int64_t{tiles} * MEMBERS, rows_), pairs.keys,
                                            pairs.values, ends, rule_, shift, hasValues_, length_,
                                            tiles, placed.keys, placed.values);
        return placed;
    }

    Pairs passedAlone(const Pairs& pairs, int shift) const {
        const int64_t tiles = piecesOf(length_, tileOfOneMember);
        const stream counts = countsFor(pairs, tiles);
        Kernel{brookCountAlone_kernel}.over(positions(tiles, rows_), pairs.keys, rule_, shift,
                                            length_, tileOfOneMember, counts);
        const stream ends = scanned(counts);
        Pairs placed = roomFor(pairs);
        Kernel{brookPlaceAlone_kernel}.over(positions(tiles, rows_), pairs.keys, pairs.values, ends,
                                            rule_, shift, hasValues_, length_, tileOfOneMember,
                                            placed.keys, placed.values);
        return placed;
    }

    ulong3 rule_;
    bool hasValues_;
    int64_t rows_;
    int length_;
};

/// Sorts the lines of a stream, and gives each result in their shape.
class Sorted {
public:
    /// `carried` is rows of four bytes each, or null.
    Sorted(In keys, const Lines& lines, Order order, const stream* carried)
        : lines_(lines), type_(scalarOf(keys, "keys")) {
        const stream rows = asRows(keys, lines);
        const Scalar bits = ir::unsignedOfSize(sizeOf(type_));
        // Any byte but 0 is a true bool, so bools are read as values and not as bits.
        const Scalar read = type_ == Scalar::Bool ? type_ : bits;
        const Pairs pairs{
            converted(aliasOf(rows, rows.shape(), typeOf(read)), widerOf(bits, Scalar::U32)),
            carried ? aliasOf(*carried, rows.shape(), typeOf(Scalar::U32))
                    : scratchBeside(keys, Shape(1, 1), typeOf(Scalar::U32))};
        pairs_ = RowSorter(rows.shape(), ruleFor(type_, order), carried != nullptr)
                     .sorted(pairs, ir::bitsOf(type_));
    }

    static Sorted withPositions(In keys, const Lines& lines, Order order) {
        const stream positions =
            positionsBeside(keys, Shape(lines.outer * lines.inner, lines.length));
        return {keys, lines, order, &positions};
    }

    stream keys() const {
        return fromRows(converted(pairs_.keys, ir::unsignedOfSize(sizeOf(type_))), lines_);
    }
    stream carried() const {
        return aliasOf(fromRows(pairs_.values, lines_), lines_.shape(), typeOf(Scalar::I32));
    }

private:
    Lines lines_;
    Scalar type_;
    Pairs pairs_;
};

void requireLike(In model, const char* modelName, In given, const char* name) {
    requireTypeOf(model, modelName, given, name);
    requireShape(given, name, model.shape());
}

} // namespace

void sort(In from, Out to, Order order, int dimension) {
    perform("sort", {&to}, [&] {
        const Lines lines = Lines::along(from, dimension);
        scalarOf(from, "from");
        requireLike(from, "from", to, "to");
        if (from.size() > 0) deliver(Sorted(from, lines, order, nullptr).keys(), to);
    });
}

void sortByKey(In keys, In values, Out sortedKeys, Out sortedValues, Order order, int dimension) {
    perform("sortByKey", {&sortedKeys, &sortedValues}, [&] {
        const Lines lines = Lines::along(keys, dimension);
        scalarOf(keys, "keys");
        requireShape(values, "values", keys.shape());
        requireLike(keys, "keys", sortedKeys, "sortedKeys");
        requireLike(values, "values", sortedValues, "sortedValues");
        if (overlap(sortedKeys, sortedValues)) refuse("'sortedKeys' and 'sortedValues' overlap");
        if (keys.size() == 0) return;
        const bool carriesValues = typeOf(values).size == sizeof(uint);
        const stream rows = carriesValues ? asRows(values, lines) : stream();
        const Sorted sorted = carriesValues ? Sorted(keys, lines, order, &rows)
                                            : Sorted::withPositions(keys, lines, order);
        const stream moved = carriesValues
                                 ? sorted.carried()
                                 : taken(aliasOf(values, lines.shape()), sorted.carried());
        deliver(sorted.keys(), sortedKeys);
        deliver(moved, sortedValues);
    });
}

void argsort(In keys, Out indices, Order order, int dimension) {
    perform("argsort", {&indices}, [&] {
        const Lines lines = Lines::along(keys, dimension);
        scalarOf(keys, "keys");
        requireRoomFor(lines.length - 1, indices, "indices");
        requireShape(indices, "indices", keys.shape());
        if (keys.size() > 0)
            deliverConverted(Sorted::withPositions(keys, lines, order).carried(), indices);
    });
}

} // namespace brook::algorithms
