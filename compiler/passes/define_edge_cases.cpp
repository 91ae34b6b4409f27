#include "passes/define_edge_cases.h"

#include "ir/float_bits.h"
#include "passes/inline.h"

#include <cmath>

namespace brook::passes {
namespace {

using namespace ir;

/// Dividing by one instead gives the defined result in both bad cases.
Value safeDivisor(Builder& b, Value dividend, Value divisor) {
    const Scalar type = b.typeOf(divisor);
    Value isBad = b.eq(divisor, b.like(divisor, 0));
    if (isSigned(type)) {
        const Value isLowest = b.eq(dividend, b.constant(Constant::lowest(type)));
        isBad = b.bitOr(isBad, b.bitAnd(isLowest, b.eq(divisor, b.like(divisor, -1))));
    }
    return b.select(isBad, b.like(divisor, 1), divisor);
}

Value saturatingConvert(Builder& b, Value value, Scalar type) {
    const Scalar from = b.typeOf(value);
    const double limit = std::ldexp(1.0, bitsOf(type) - (isSigned(type) ? 1 : 0));
    const Value low = b.floating(from, isSigned(type) ? -limit : 0.0);
    const Value high = b.floating(from, limit);
    const Value zero = b.like(value, 0);
    const Value notBelow = b.select(b.lt(value, low), low, value);
    // NaN fails this comparison, and so becomes zero.
    const Value inRange = b.select(b.lt(value, high), notBelow, zero);
    const Value converted = b.convert(inRange, type);
    return b.select(b.le(high, value), b.constant(Constant::highest(type)), converted);
}

Value floatMinMax(Builder& b, Op op, Value x, Value y) {
    const auto wins = [&](Op comparison) {
        return op == Op::Min ? b.binary(comparison, x, y) : b.binary(comparison, y, x);
    };
    if (const auto known = b.constantOf(y)) {
        const bool losesTies =
            *known == Constant::fromDouble(known->type, op == Op::Min ? 0.0 : -0.0);
        return b.select(wins(losesTies ? Op::Le : Op::Lt), x, y);
    }
    // Equal operands differ at most in the sign of zero.
    const Value xBits = floatBits(b, x);
    const Value tieBits = b.binary(op == Op::Min ? Op::Or : Op::And, xBits, floatBits(b, y));
    const Value tie = b.bitcast(tieBits, b.typeOf(x));
    const Value better = b.select(wins(Op::Lt), x, y);
    const Value ordered = b.select(b.eq(x, y), tie, better);
    return b.select(b.ne(y, y), x, ordered);
}

Value extentOf(Builder& b, const Instruction& access, int dimension) {
    return b.emitValue({.op = Op::Extent, .target = access.target, .index = dimension},
                       Scalar::I32);
}

Values clampedGather(Builder& b, Instruction gather, const Parameter& parameter) {
    for (int dimension = 0; dimension < parameter.rank; ++dimension)
        gather.operands[dimension] =
            clampSubscript(b, gather.operands[dimension], extentOf(b, gather, dimension));
    return b.emit(std::move(gather), parameter.element.valueTypes());
}

void guardedScatter(Builder& b, const Instruction& scatter, const Parameter& parameter) {
    Value isInside = b.boolean(true);
    for (int dimension = 0; dimension < parameter.rank; ++dimension) {
        const Value subscript = b.convert(scatter.operands[dimension], Scalar::U32);
        const Value extent = b.convert(extentOf(b, scatter, dimension), Scalar::U32);
        isInside = b.bitAnd(isInside, b.lt(subscript, extent));
    }
    b.ifThen(isInside, [&] { b.emit(scatter); });
}

} // namespace

std::optional<Values> defineArithmetic(Builder& b, Op op, const Values& x, Scalar resultType,
                                       TargetArithmetic target) {
    switch (op) {
    case Op::Div:
    case Op::Rem:
        if (isFloat(resultType)) break;
        return Values{b.binary(op, x[0], safeDivisor(b, x[0], x[1]))};
    case Op::Shl:
    case Op::Shr:
        return Values{b.binary(op, x[0], b.bitAnd(x[1], b.like(x[1], bitsOf(resultType) - 1)))};
    case Op::Convert:
        if (!isFloat(b.typeOf(x[0])) || isFloat(resultType)) break;
        return Values{saturatingConvert(b, x[0], resultType)};
    case Op::Min:
    case Op::Max:
        if (target.hasMinMax || !isFloat(resultType)) break;
        return Values{floatMinMax(b, op, x[0], x[1])};
    default: break;
    }
    return std::nullopt;
}

Value clampSubscript(Builder& b, Value subscript, Value extent) {
    const Value last = b.sub(extent, b.i32(1));
    return b.clamp(subscript, b.i32(0), last);
}

Function defineEdgeCases(const Function& function, const std::vector<Parameter>& parameters,
                         TargetArithmetic target) {
    Builder b;
    const auto define = [&](const Instruction& instruction,
                            const Values& operands) -> std::optional<Values> {
        const Op op = instruction.op;
        if (op < Op::Call)
            return defineArithmetic(b, op, operands, function.typeOf(instruction.results[0]),
                                    target);
        if (op != Op::Gather && op != Op::ReadBack && op != Op::Scatter) return std::nullopt;
        Instruction access = instruction;
        access.operands = operands;
        const Parameter& parameter = parameters[access.target];
        if (op != Op::Scatter) return clampedGather(b, std::move(access), parameter);
        guardedScatter(b, access, parameter);
        return Values{};
    };
    inlineFunction(b, function, define);
    return b.finish();
}

} // namespace brook::passes
