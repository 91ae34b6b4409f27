#include "codegen/cpu/lane_loops.h"

namespace brook::cpu {

using namespace ir;
using namespace codegen;

namespace {

/// Steps through a box by up to 64 positions, with no division.
class ShortSteps {
public:
    ShortSteps(Builder& b, const Coordinates& extents) : b_(b), extents_(extents) {
        for (int dimension = 0; dimension + 1 < maxRank; ++dimension)
            reciprocals_[dimension] = b.add(b.div(b.i32(1 << 16), extents[dimension]), b.i32(1));
    }

    Coordinates advanced(Coordinates at, Value steps) const {
        Builder& b = b_;
        const Value rows = carry(at, 0, steps);
        const Value isPlane = b.eq(b.max(extents_[2], extents_[3]), b.i32(1));
        const Values rest = b.choose(
            isPlane, [&] { return Values{b.add(at[1], rows), at[2], at[3]}; },
            [&] {
                Coordinates moved = at;
                const Value volumes = carry(moved, 2, carry(moved, 1, rows));
                return Values{moved[1], moved[2], b.add(at[3], volumes)};
            });
        return {at[0], rest[0], rest[1], rest[2]};
    }

private:
    /// Moves along one dimension, and gives how often that wrapped.
    Value carry(Coordinates& at, int dimension, Value steps) const {
        Builder& b = b_;
        const Value past = b.sub(steps, b.sub(extents_[dimension], at[dimension]));
        const Value wraps =
            b.select(b.lt(past, b.i32(0)), b.i32(0),
                     b.add(b.shr(b.mul(past, reciprocals_[dimension]), 16), b.i32(1)));
        at[dimension] = b.sub(b.add(at[dimension], steps), b.mul(wraps, extents_[dimension]));
        return wraps;
    }

    Builder& b_;
    Coordinates extents_;
    Coordinates reciprocals_;
};

} // namespace

Value laneOf(Builder& b) { return b.emitValue({.op = Op::Lane}, Scalar::I32); }
Value laneCountOf(Builder& b) { return b.emitValue({.op = Op::LaneCount}, Scalar::I32); }

void forEachLane(Builder& b, Value count, const std::function<void(Value)>& body, Value first) {
    const Value lane = laneOf(b);
    b.forRange(first ? b.convert(first, Scalar::I64) : b.i64(0), b.convert(count, Scalar::I64),
               b.convert(laneCountOf(b), Scalar::I64), [&](Value wideDone) {
                   const Value done = b.convert(wideDone, Scalar::I32);
                   b.ifThen(b.lt(lane, b.sub(count, done)), [&] { body(b.add(done, lane)); });
               });
}

void forEachRow(Builder& b, const Coordinates& corner, const Coordinates& extents, Value first,
                Value count, const std::function<void(const RowPart&)>& visit) {
    Cursor cursor(b, unflatten(b, first, extents), extents);
    const int visited = b.variableWith("visited", b.i64(0));
    const Value width = b.convert(extents[0], Scalar::I64);
    // Each round takes whole rows of one plane, or else a part of one row. Its rows are all alike,
    // which keeps the work for each of them small.
    b.loop([&](int finished) {
        const Value done = b.get(visited);
        b.leaveIf(b.le(count, done), finished);
        const Coordinates inBox = cursor.get();
        const Coordinates start = zip(b, Op::Add, corner, inBox);
        const Value left = b.sub(count, done);
        const Value length = b.min(b.convert(b.sub(extents[0], inBox[0]), Scalar::I64), left);
        const Value rowsInPlane = b.convert(b.sub(extents[1], inBox[1]), Scalar::I64);
        const Value rows = b.choose(
            b.le(b.mul(rowsInPlane, width), left), [&] { return Values{rowsInPlane}; },
            [&] { return Values{divide(b, left, width).quotient}; })[0];
        const Value rowCount =
            b.select(b.eq(length, width), b.convert(rows, Scalar::I32), b.i32(1));
        const Value inRow = b.convert(length, Scalar::I32);
        b.forRange(start[1], b.add(start[1], rowCount), b.i32(1), [&](Value y) {
            const Value before = b.mul(b.sub(y, start[1]), inRow);
            visit({{start[0], y, start[2], start[3]},
                   inRow,
                   b.add(b.convert(done, Scalar::I32), before)});
        });
        b.set(visited, b.add(done, b.mul(b.convert(rowCount, Scalar::I64), length)));
        cursor.set({b.i32(0), b.add(inBox[1], b.sub(rowCount, b.i32(1))), inBox[2], inBox[3]});
        cursor.advance(extents[0]);
    });
}

void forEachInRow(Builder& b, const RowPart& row, const PositionVisitor& visit,
                  const WholeVectors& whole) {
    const auto visitAt = [&](const PositionVisitor& visitor, Value offset) {
        Coordinates position = row.start;
        position[0] = b.add(position[0], offset);
        visitor(position, b.add(row.number, offset));
    };
    Value taken;
    if (whole.visit) {
        taken = b.select(whole.applies, b.bitAnd(row.length, b.neg(laneCountOf(b))), b.i32(0));
        b.forRange(b.i32(0), taken, laneCountOf(b),
                   [&](Value start) { visitAt(whole.visit, b.add(start, laneOf(b))); });
    }
    forEachLane(b, row.length, [&](Value offset) { visitAt(visit, offset); }, taken);
}

void forEachPosition(Builder& b, const Coordinates& corner, const Coordinates& extents, Value first,
                     Value count, const PositionVisitor& visit, const WholeVectors& whole) {
    forEachRow(b, corner, extents, first, count,
               [&](const RowPart& row) { forEachInRow(b, row, visit, whole); });
}

void forEachPositionAcrossRows(Builder& b, const Coordinates& corner, const Coordinates& extents,
                               Value first, Value end, const FlatVisitor& visit) {
    const Value lane = laneOf(b);
    const Value laneCount = laneCountOf(b);
    const Value step = b.convert(laneCount, Scalar::I64);
    const ShortSteps steps(b, extents);
    Cursor cursor(b, unflatten(b, first, extents), extents);
    b.forRange(first, end, step, [&](Value number) {
        const Coordinates start = cursor.get();
        b.ifThen(b.lt(lane, b.convert(b.min(b.sub(end, number), step), Scalar::I32)), [&] {
            visit(zip(b, Op::Add, corner, steps.advanced(start, lane)), number, lane);
        });
        cursor.set(steps.advanced(start, laneCount));
    });
}

Value repeatsAlongRow(Binder& binder, int input) {
    return binder.builder().eq(binder.stride(input, 0), binder.builder().i64(0));
}

Values loadInRow(Binder& binder, int input, const Coordinates& position, bool mayStretch) {
    Builder& b = binder.builder();
    const auto at = [&](Value x) {
        return binder.load(
            input, binder.locateResizedRow(input, {x, position[1], position[2], position[3]}));
    };
    const auto stretched = [&] {
        return binder.load(input, binder.locateResized(input, position));
    };
    return b.choose(
        binder.isUnitStride(input), [&] { return at(position[0]); },
        [&] {
            return b.choose(
                mayStretch ? repeatsAlongRow(binder, input) : b.boolean(true),
                [&] { return at(b.i32(0)); }, stretched);
        });
}

ParameterValues evaluateInRow(Binder& binder, const Coordinates& position) {
    const ParameterValues inputs =
        binder.loadInputs([&](int input) { return loadInRow(binder, input, position); });
    return binder.evaluate(inputs, position, true);
}

} // namespace brook::cpu
