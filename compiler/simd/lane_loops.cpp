#include "simd/lane_loops.h"

namespace brook::simd {

using namespace ir;
using namespace mapping;

void forEachLane(Builder& b, Value count, const std::function<void(Value)>& body) {
    const Value lane = b.emitValue({.op = Op::Lane}, Scalar::I32);
    const Value laneCount = b.emitValue({.op = Op::LaneCount}, Scalar::I32);
    b.forRange(b.i64(0), b.convert(count, Scalar::I64), b.convert(laneCount, Scalar::I64),
               [&](Value wideDone) {
                   const Value done = b.convert(wideDone, Scalar::I32);
                   b.ifThen(b.lt(lane, b.sub(count, done)), [&] { body(b.add(done, lane)); });
               });
}

void forEachPosition(Builder& b, const Coordinates& corner, const Coordinates& extents, Value first,
                     Value count, const PositionVisitor& visit) {
    Cursor cursor(b, unflatten(b, first, extents), extents);
    const int visited = b.variableWith("visited", b.i64(0));
    b.loop([&](int label) {
        const Value done = b.get(visited);
        b.leaveIf(b.le(count, done), label);
        const Coordinates inBox = cursor.get();
        const Coordinates start = zip(b, Op::Add, corner, inBox);
        const Value length =
            b.min(b.convert(b.sub(extents[0], inBox[0]), Scalar::I64), b.sub(count, done));
        forEachLane(b, b.convert(length, Scalar::I32), [&](Value offset) {
            Coordinates position = start;
            position[0] = b.add(start[0], offset);
            visit(position, b.add(b.convert(done, Scalar::I32), offset));
        });
        cursor.advance(b.convert(length, Scalar::I32));
        b.set(visited, b.add(done, length));
    });
}

} // namespace brook::simd
