#include "fill.h"
#include "moves.h"
#include "permute.h"
#include "sample_sort.h"

#include <algorithm>
#include <cmath>

namespace brook::algorithms {
namespace {

/// The `rule` by which `ordered` in sort_kernels.br maps keys of this type.
ulong3 ruleFor(Scalar type, Order order) {
    const bool isIeee = isFloat(type) && !isFixedPoint(type);
    const ulong sign = ulong{1} << (ir::bitsOf(type) - 1);
    return {isIeee || (isInteger(type) && isSigned(type)) ? sign : 0,
            isIeee ? bitsOf(AnyValue(INFINITY), "", type) : 0,
            order == Descending ? sign | (sign - 1) : 0};
}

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
        const SortRule rule{ruleFor(type_, order), ir::bitsOf(type_), carried != nullptr};
        const int64_t pieces = traitsOf(pairs.keys).slabs;
        const bool areRowsTooFew = 2 * rows.shape()[0] <= pieces && lines.length >= pieces;
        pairs_ = areRowsTooFew ? sortedInPieces(pairs, rule, pieces) : sortedRows(pairs, rule);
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
