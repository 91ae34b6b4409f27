#include "codegen/gpu/thread_place.h"
#include <bit>

namespace brook::gpu {

using namespace ir;
using namespace codegen;

// It is all unsigned, since the last group may reach past the highest int.
ThreadPlace placeThread(Binder& binder, const module::GpuVariant& variant, const Target& target) {
    const auto* positions = variant.as<module::GpuPositions>();
    const module::ThreadGrid& grid =
        positions ? positions->grid : std::get<module::GpuTiles>(variant.schedule).grid;
    const bool isPlane = positions && positions->isPlane;
    const bool fillsDepth = positions && !isPlane;
    Builder& b = binder.builder();
    const auto special = [&](Op op, int index) {
        return b.convert(b.emitValue({.op = op, .index = index}, Scalar::I32), Scalar::U32);
    };
    const auto constant = [&](int value) { return b.constant(Scalar::U32, value); };

    Coordinates ofGroup;
    ofGroup.fill(constant(0));
    Coordinates inGroup = ofGroup;
    Value thread = special(Op::Lane, 0);
    Value threadsLeft = constant(target.groupSize);
    for (int dimension = 0; dimension < 2; ++dimension) {
        const Value bits =
            grid.isFixed ? constant(dimension == 0 ? grid.xBits : target.groupBits() - grid.xBits)
                         : binder.argument(BROOK_PARAMETER(ThreadGrid, threadBits) + 4 * dimension,
                                           Scalar::U32);
        const Value count = b.binary(Op::Shl, constant(1), bits);
        const Spread spread = grid.spreads[dimension];
        const Value threadsBefore = b.binary(Op::Shl, special(Op::Group, dimension), bits);
        ofGroup[dimension] = b.mul(threadsBefore, constant(spread.count()));
        inGroup[dimension] =
            b.mul(b.bitAnd(thread, b.sub(count, constant(1))), constant(spread.run));
        thread = b.binary(Op::Shr, thread, bits);
        threadsLeft = b.binary(Op::Shr, threadsLeft, bits);
    }
    if (!isPlane) {
        // The grid's third dimension holds both z and w.
        const Value group = special(Op::Group, 2);
        const Value reciprocal =
            binder.argument(BROOK_PARAMETER(ThreadGrid, depthReciprocal), Scalar::U64);
        ofGroup[3] =
            b.convert(b.shr(b.mul(b.convert(group, Scalar::U64), reciprocal), 32), Scalar::U32);
        const Value depthGroups =
            binder.argument(BROOK_PARAMETER(ThreadGrid, depthGroups), Scalar::U32);
        ofGroup[2] = b.sub(group, b.mul(ofGroup[3], depthGroups));
    }
    if (fillsDepth) {
        ofGroup[2] = b.mul(ofGroup[2], threadsLeft);
        inGroup[2] = thread;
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
        if (dimension < 2 || fillsDepth)
            place.isInside =
                b.bitAnd(place.isInside, b.lt(start, b.convert(end[dimension], Scalar::U32)));
    }
    return place;
}

} // namespace brook::gpu
