#include "moves.h"

#include "fill.h"
#include "move_kernels.h"
#include "support/text.h"

namespace brook::algorithms {
namespace {

stream asInts(In indices) {
    const Scalar type = integerOf(indices, "indices");
    if (computedTypeOf(type) == Scalar::I32) return converted(indices, Scalar::I32);
    const stream narrow = scratchBeside(indices, indices.shape(), typeOf(Scalar::I32));
    Kernel{brookNarrowIndex_kernel}(indices, narrow);
    return narrow;
}

/// The two ends of a gather or a scatter: the stream that is indexed, and the one that has an
/// index for each element.
struct Ends {
    Lines indexed;
    Lines walked;
    stream indices;

    static Ends flat(In indexed, In walked, const char* name, In indices) {
        const stream ints = asInts(indices);
        requireShape(walked, name, indices.shape());
        return {Lines::through(indexed), Lines::through(walked),
                aliasOf(ints, Lines::through(walked).shape())};
    }

    static Ends along(In indexed, In walked, const char* name, In indices, int dimension) {
        const stream ints = asInts(indices);
        dimension = dimensionOf(indexed, dimension);
        const bool isShared = indices.shape().rank() == 1;
        const int64_t length = indices.shape()[isShared ? 0 : dimension];
        const Shape shape = withExtent(indexed.shape(), dimension, length);
        if (!isShared) requireShape(indices, "indices", shape);
        requireShape(walked, name, shape);
        const Lines lines = Lines::along(walked, dimension);
        return {Lines::along(indexed, dimension), lines,
                aliasOf(ints, isShared ? Shape(1, length, 1) : lines.shape())};
    }
};

void gatherInto(In from, const Ends& ends, Out to) {
    requireTypeOf(from, "from", to, "to");
    if (to.size() == 0) return;
    if (from.size() == 0)
        refuse(concat("'from' of shape ", describeShape(from.shape()), " has no element"));
    deliver(taken(aliasOf(from, ends.indexed.shape()), ends.indices), to);
}

// Each target first learns who writes it last, so that nothing races.
void scatterInto(In from, const Ends& ends, Out to) {
    requireTypeOf(from, "from", to, "to");
    if (to.size() == 0 || from.size() == 0) return;
    const Shape shape = ends.indices.shape();
    const stream writers =
        scratchBeside(to, withExtent(shape, 1, ends.indexed.length), typeOf(Scalar::I32));
    fillWith(writers, -1, "writer");
    Kernel{brookFindLastWriters}.over(positions(shape[2], shape[1], shape[0]), ends.indices,
                                      writers);
    deliver(merged(aliasOf(from, ends.walked.shape()), writers, aliasOf(to, ends.indexed.shape()),
                   ends.indexed),
            to);
}

} // namespace

stream taken(In from, In indices) {
    const Lines lines = Lines::along(from, 1).withLength(indices.shape()[1]);
    const stream to = scratchBeside(from, lines.shape(), typeOf(from));
    const auto inRows = [](In each) {
        return aliasOf(each, Shape(each.shape()[0], each.shape()[1]));
    };
    if (inUnits(from).shape()[2] == 1)
        Kernel{brookTakeInRows_kernel}(inRows(inUnits(from)), inRows(indices), inRows(inUnits(to)));
    else
        Kernel{brookTakeInColumns_kernel}(inUnits(from), indices, inUnits(to));
    return to;
}

stream merged(In from, In indices, In old, const Lines& lines) {
    const stream to = scratchBeside(from, lines.shape(), typeOf(from));
    Kernel{brookMergeInColumns_kernel}(inUnits(from), indices, inUnits(old), inUnits(to));
    return to;
}

void gather(In from, In indices, Out to) {
    perform("gather", {&to}, [&] { gatherInto(from, Ends::flat(from, to, "to", indices), to); });
}

void gather(In from, In indices, Out to, int dimension) {
    perform("gather", {&to},
            [&] { gatherInto(from, Ends::along(from, to, "to", indices, dimension), to); });
}

void scatter(In from, In indices, Out to) {
    perform("scatter", {&to},
            [&] { scatterInto(from, Ends::flat(to, from, "from", indices), to); });
}

void scatter(In from, In indices, Out to, int dimension) {
    perform("scatter", {&to},
            [&] { scatterInto(from, Ends::along(to, from, "from", indices, dimension), to); });
}

} // namespace brook::algorithms
