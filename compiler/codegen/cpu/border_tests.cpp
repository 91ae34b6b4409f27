#include "codegen/cpu/border_tests.h"

#include "passes/define_edge_cases.h"

namespace brook::cpu {
namespace {

using namespace ir;

class BorderFinder {
public:
    explicit BorderFinder(const analysis::Accesses& accesses)
        : function_(accesses.function()), invariants_(accesses.invariants()) {}

    std::optional<BorderTest> match(const Instruction& instruction, size_t side) const {
        BorderTest test{&instruction, side};
        const Scalar type = function_.typeOf(test.border());
        if (!isFixed(test.border()) || (type != Scalar::I32 && type != Scalar::F32))
            return std::nullopt;
        const Instruction* moving = invariants_.definitionOf(instruction.operands[side]);
        if (type == Scalar::F32) {
            if (!moving || moving->op != Op::Convert) return std::nullopt;
            moving = invariants_.definitionOf(moving->operands[0]);
        }
        while (moving && (moving->op == Op::Add || moving->op == Op::Sub)) {
            const size_t term = moving->op == Op::Add && isFixed(moving->operands[0]) ? 0 : 1;
            if (!isFixed(moving->operands[term])) return std::nullopt;
            test.terms.push_back({moving->operands[term], moving->op == Op::Sub});
            moving = invariants_.definitionOf(moving->operands[1 - term]);
        }
        const bool isX = moving && (moving->op == Op::Position || moving->op == Op::IndexOf) &&
                         moving->index == 0;
        return isX ? std::optional(test) : std::nullopt;
    }

private:
    bool isFixed(Value value) const {
        return function_.constantOf(value) || invariants_.contains(value);
    }

    const Function& function_;
    const analysis::Invariants& invariants_;
};

Outcome remainderAt(Builder& b, Value x, Value offset, Value period) {
    const Value dividend = b.add(x, offset);
    const Value isPlain = b.bitAnd(b.le(b.i32(0), dividend), b.lt(b.i32(0), period));
    const Value rest = passes::divideUnsigned(b, Op::Rem, {dividend, b.max(period, b.i32(1))});
    const Value room = b.min(b.sub(period, rest), b.sub(b.i32(INT32_MAX), dividend));
    return {b.sub(rest, x), b.add(b.convert(x, Scalar::I64),
                                  b.convert(b.select(isPlain, room, b.i32(0)), Scalar::I64))};
}

} // namespace

std::vector<BorderTest> borderTestsOf(const analysis::Accesses& accesses) {
    const BorderFinder finder(accesses);
    std::vector<BorderTest> tests;
    walk(accesses.function().body, [&](const Instruction& each) {
        for (size_t side = 0; isComparison(each.op) && side < 2; ++side)
            if (const auto test = finder.match(each, side)) tests.push_back(*test);
        // A constant period, as in `x % 2`, is seldom a row's length.
        if (each.op == Op::Rem && !accesses.function().constantOf(each.operands[1]))
            if (const auto test = finder.match(each, 0)) tests.push_back(*test);
    });
    return tests;
}

Outcome outcomeAt(Builder& b, const BorderTest& test, Value x,
                  const std::function<Value(Value)>& invariant) {
    Value offset = b.i32(0);
    for (const auto [value, subtracts] : test.terms)
        offset = b.binary(subtracts ? Op::Sub : Op::Add, offset, invariant(value));
    const Value border = invariant(test.border());
    if (test.wraps()) return remainderAt(b, x, offset, border);

    const Op op = test.test->op;
    const Scalar type = b.typeOf(border);
    offset = b.convert(offset, Scalar::I64);
    const Value sum = b.add(b.convert(x, Scalar::I64), offset);
    const Value moving = b.convert(b.convert(sum, Scalar::I32), type);
    Value pivot = border;
    if (isFloat(type))
        pivot =
            passes::defineArithmetic(b, Op::Convert, {b.call("floor", {border})}, Scalar::I32, {})
                .value()[0];
    pivot = b.convert(pivot, Scalar::I64);

    // Further out, the sum wraps around or is rounded.
    const int64_t farthest = isFloat(type) ? 1 << 24 : INT32_MAX;
    Value end = b.select(b.lt(sum, b.i64(-farthest)), sum, b.i64(farthest));
    const auto endBefore = [&](Value change) {
        end = b.select(b.lt(sum, change), b.min(end, change), end);
    };
    const bool isOrder = !isFloat(type) && (op == Op::Lt || op == Op::Le);
    const bool changesAtPivot = (op == Op::Lt) == (test.side == 0);
    if (!isOrder || changesAtPivot) endBefore(pivot);
    if (!isOrder || !changesAtPivot) endBefore(b.add(pivot, b.i64(1)));
    return {test.side == 0 ? b.binary(op, moving, border) : b.binary(op, border, moving),
            b.sub(end, offset)};
}

} // namespace brook::cpu
