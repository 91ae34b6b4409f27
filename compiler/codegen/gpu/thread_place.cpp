#include "codegen/gpu/thread_place.h"

namespace brook::gpu {

using namespace ir;
using namespace codegen;

GroupNumbers launchedGroup(Builder& b) {
    GroupNumbers numbers;
    for (int dimension = 0; dimension < std::ssize(numbers); ++dimension)
        numbers[dimension] = b.emitValue({.op = Op::Group, .index = dimension}, Scalar::I32);
    return numbers;
}

// It is all unsigned, since the last group may reach past the highest int.
ThreadPlace placeThread(Binder& binder, const module::ThreadGrid& grid, const GroupNumbers& group,
                        bool isPlane) {
    Builder& b = binder.builder();
    const auto constant = [&](int value) { return b.constant(Scalar::U32, value); };

    Coordinates ofGroup;
    ofGroup.fill(constant(0));
    std::ranges::transform(group, ofGroup.begin(),
                           [&](Value number) { return b.convert(number, Scalar::U32); });
    if (!isPlane) {
        // The grid's third dimension holds both z and w.
        const Value reciprocal =
            binder.argument(BROOK_PARAMETER(ThreadGrid, depthReciprocal), Scalar::U64);
        ofGroup[3] = b.convert(b.shr(b.mul(b.convert(ofGroup[2], Scalar::U64), reciprocal), 32),
                               Scalar::U32);
        const Value depthGroups =
            binder.argument(BROOK_PARAMETER(ThreadGrid, depthGroups), Scalar::U32);
        // With known numbers, the interval analysis can bound the first form only.
        ofGroup[2] = binder.known() ? b.rem(ofGroup[2], depthGroups)
                                    : b.sub(ofGroup[2], b.mul(ofGroup[3], depthGroups));
    }

    Coordinates inGroup;
    inGroup.fill(constant(0));
    Value thread = b.convert(b.emitValue({.op = Op::Lane}, Scalar::I32), Scalar::U32);
    const int spreadDimensions = grid.fillsDepth ? 3 : 2;
    for (int dimension = 0; dimension < spreadDimensions; ++dimension) {
        const Value bits =
            grid.isFixed ? constant(dimension == 0 ? grid.xBits : grid.groupBits - grid.xBits)
                         : binder.argument(BROOK_PARAMETER(ThreadGrid, threadBits) + 4 * dimension,
                                           Scalar::U32);
        const Value count = b.binary(Op::Shl, constant(1), bits);
        const Spread spread = grid.spreads[dimension];
        const Value threadsBefore = b.binary(Op::Shl, ofGroup[dimension], bits);
        ofGroup[dimension] = b.mul(threadsBefore, constant(spread.count()));
        inGroup[dimension] =
            b.mul(b.bitAnd(thread, b.sub(count, constant(1))), constant(spread.run));
        thread = b.binary(Op::Shr, thread, bits);
    }

    const Coordinates first = binder.coordinatesAt(BROOK_HEADER(first));
    const Coordinates end = binder.coordinatesAt(BROOK_HEADER(end));
    ThreadPlace place{
        .groupStart{},
        .start{},
        .inGroup = {b.convert(inGroup[0], Scalar::I32), b.convert(inGroup[1], Scalar::I32)},
        .isInside = b.boolean(true)};
    place.groupStart.fill(b.i32(0));
    place.start = place.groupStart;
    for (int dimension = 0; dimension < (isPlane ? 2 : maxRank); ++dimension) {
        const Value groupStart =
            b.add(b.convert(first[dimension], Scalar::U32), ofGroup[dimension]);
        const Value start = b.add(groupStart, inGroup[dimension]);
        place.groupStart[dimension] = b.convert(groupStart, Scalar::I32);
        place.start[dimension] = b.convert(start, Scalar::I32);
        if (dimension < spreadDimensions)
            place.isInside =
                b.bitAnd(place.isInside, b.lt(start, b.convert(end[dimension], Scalar::U32)));
    }
    return place;
}

ParameterValues loadInputsAt(Binder& binder, const Coordinates& position, bool mayResize) {
    Builder& b = binder.builder();
    const Value resizes =
        mayResize ? b.convert(binder.argument(BROOK_PARAMETER(ThreadGrid, resizes), Scalar::I32),
                              Scalar::Bool)
                  : b.boolean(false);
    return binder.loadInputs([&](int input) {
        const auto partsOf = [](const Address& address) { return Values{address.row, address.x}; };
        const Values parts = b.choose(
            resizes, [&] { return partsOf(binder.locateResized(input, position)); },
            [&] { return partsOf(binder.locateRepeated(input, position)); });
        return binder.load(input, {binder.layout().bufferOf(input), parts[0], parts[1]});
    });
}

} // namespace brook::gpu
