#include "codegen/gpu/thread_place.h"

namespace brook::gpu {

using namespace ir;
using namespace codegen;

namespace {

/// Places the threads of a square of 16 by 16 so that a warp is 8 wide and 4 high, and a thread
/// shares its column with its neighbour and its row with the next but one. Only such pairs get 16
/// bytes of shared memory for the price of one thread.
Value placeInPairs(Builder& b, Value thread, int dimension) {
    const auto bits = [&](int first, int count, int worth) {
        return b.mul(b.bitAnd(b.shr(thread, first), b.like(thread, (1 << count) - 1)),
                     b.like(thread, worth));
    };
    if (dimension == 0) return b.add(bits(1, 3, 1), bits(5, 1, 8));
    return b.add(b.add(bits(0, 1, 1), bits(4, 1, 2)), bits(6, 2, 4));
}

Value threadAlong(Builder& b, int dimension) {
    return b.convert(b.emitValue({.op = Op::Lane, .index = dimension}, Scalar::I32), Scalar::U32);
}

} // namespace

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
    const Value thread = threadAlong(b, 0);
    Value rest = thread;
    const bool isPaired = binder.known() && grid.isFixed && grid.xBits == 4 &&
                          grid.groupBits == 8 && grid.spreads[1].run > 1;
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
        const Value own = grid.isBox ? threadAlong(b, dimension)
                          : isPaired ? placeInPairs(b, thread, dimension)
                                     : b.bitAnd(rest, b.sub(count, constant(1)));
        inGroup[dimension] = b.mul(own, constant(spread.run));
        rest = b.binary(Op::Shr, rest, bits);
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

void forEachPlane(Binder& binder, Coordinates start, int count,
                  const std::function<void(const Coordinates&)>& visit) {
    if (count == 1) return visit(start);
    Builder& b = binder.builder();
    const Value first = start[2];
    const Value left = b.sub(binder.coordinatesAt(BROOK_HEADER(end))[2], first);
    b.forRange(b.i32(0), b.min(left, b.i32(count)), b.i32(1), [&](Value plane) {
        start[2] = b.add(first, plane);
        visit(start);
    });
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
