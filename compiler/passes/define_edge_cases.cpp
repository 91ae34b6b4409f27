#include "passes/define_edge_cases.h"

#include "ir/exact_functions.h"
#include "ir/float_bits.h"
#include "passes/copier.h"

#include <cmath>
#include <utility>

namespace brook::passes {
namespace {

using namespace ir;

/// Brook's `x / 0` is `x`, and `INT_MIN / -1` wraps around. The safe divisor does not depend on the
/// dividend, so that divisions by one number share the work of inverting it.
Value safeDivision(Builder& b, Op op, Value dividend, Value divisor) {
    const Value negates =
        isSigned(b.typeOf(divisor)) ? b.eq(divisor, b.like(divisor, -1)) : b.boolean(false);
    const Value isBad = b.bitOr(b.eq(divisor, b.like(divisor, 0)), negates);
    const Value result = b.binary(op, dividend, b.select(isBad, b.like(divisor, 1), divisor));
    if (op == Op::Rem || b.constantOf(negates) == Constant{Scalar::Bool, 0}) return result;
    return b.select(negates, b.neg(dividend), result);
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

Values clampedGather(Builder& b, Instruction gather, const Parameter& parameter,
                     TargetArithmetic target) {
    for (int dimension = 0; dimension < parameter.rank; ++dimension) {
        Value& subscript = gather.operands[dimension];
        const bool mayBeLow = !(gather.proven & Proven::notNegative(dimension));
        const bool mayBeHigh = !(gather.proven & Proven::belowExtent(dimension));
        if (mayBeLow && mayBeHigh)
            subscript = clampSubscript(b, subscript, extentOf(b, gather, dimension), target);
        else if (mayBeLow)
            subscript = b.max(subscript, b.i32(0));
        else if (mayBeHigh)
            subscript = b.min(subscript, b.sub(extentOf(b, gather, dimension), b.i32(1)));
    }
    std::vector<Scalar> types = parameter.element.valueTypes();
    if (gather.stride > 1) types.assign(gather.stride, Scalar{types[0]});
    return b.emit(std::move(gather), types);
}

/// Turns an atomic that the target lacks into a loop of arithmetic and compare-and-swap.
Value definedAtomic(Builder& b, Instruction atomic, TargetArithmetic target) {
    const Value given = atomic.operands.back();
    const Scalar type = b.typeOf(given);
    if (!isFloat(type) || replaces(atomic.join) ||
        (atomic.join == Join::Add && target.hasAtomicFloatSum))
        return b.emitValue(std::move(atomic), type);

    const Op op = opOf(std::exchange(atomic.join, Join::ReplaceIfEqual));
    const int old = b.variableWith("old", b.like(given, 0));
    b.loop([&](int done) {
        const Value expected = b.get(old);
        atomic.operands.back() = expected;
        atomic.operands.push_back(op == Op::Add ? b.add(expected, given)
                                                : floatMinMax(b, op, expected, given));
        const Value found = b.emitValue(atomic, type);
        b.set(old, found);
        const Value expectedBits = floatBits(b, expected);
        b.leaveIf(b.eq(expectedBits, floatBits(b, found)), done);
    });
    return b.get(old);
}

Values definedAccess(Builder& b, const Instruction& access, const Parameter& parameter,
                     TargetArithmetic target) {
    if (access.op == Op::Gather || access.op == Op::ReadBack)
        return clampedGather(b, access, parameter, target);
    const Value inside = isInside(b, access, parameter.rank);
    if (access.op == Op::AtomicScatter)
        return b.choose(
            inside, [&] { return Values{definedAtomic(b, access, target)}; },
            [&] { return Values{b.like(access.operands.back(), 0)}; });
    b.ifThen(inside, [&] { b.emit(access); });
    return {};
}

} // namespace

std::optional<Values> defineArithmetic(Builder& b, Op op, const Values& x, Scalar resultType,
                                       TargetArithmetic target) {
    switch (op) {
    case Op::Div:
    case Op::Rem:
        if (isFloat(resultType)) break;
        return Values{safeDivision(b, op, x[0], x[1])};
    case Op::Wrap:
    case Op::Mirror: return Values{exact::border(b, op, x[0], x[1])};
    case Op::Shl:
    case Op::Shr:
        return Values{b.binary(op, x[0], b.bitAnd(x[1], b.like(x[1], bitsOf(resultType) - 1)))};
    case Op::Convert:
        if (!isFloat(b.typeOf(x[0])) || isFloat(resultType)) break;
        if (target.convertsFloatsSafely && b.typeOf(x[0]) == Scalar::F32 &&
            sizeOf(resultType) <= 4) {
            const Value whole = b.convert(x[0], isSigned(resultType) ? Scalar::I32 : Scalar::U32);
            const auto limit = [&](Constant value) {
                return b.convert(b.constant(value), b.typeOf(whole));
            };
            return Values{b.convert(b.clamp(whole, limit(Constant::lowest(resultType)),
                                            limit(Constant::highest(resultType))),
                                    resultType)};
        }
        return Values{saturatingConvert(b, x[0], resultType)};
    case Op::Min:
    case Op::Max:
        if (target.hasMinMax || !isFloat(resultType)) break;
        return Values{floatMinMax(b, op, x[0], x[1])};
    default: break;
    }
    return std::nullopt;
}

Value isInside(Builder& b, const Instruction& access, int rank) {
    Value inside = b.boolean(true);
    for (int dimension = 0; dimension < rank; ++dimension) {
        const int both = Proven::notNegative(dimension) | Proven::belowExtent(dimension);
        if ((access.proven & both) == both) continue;
        const Value subscript = b.convert(access.operands[dimension], Scalar::U32);
        const Value extent = b.convert(extentOf(b, access, dimension), Scalar::U32);
        inside = b.bitAnd(inside, b.lt(subscript, extent));
    }
    return inside;
}

Value clampSubscript(Builder& b, Value subscript, Value extent, TargetArithmetic target) {
    const Value last = b.sub(extent, b.i32(1));
    if (target.clampsAboveFirst) return b.max(b.min(subscript, last), b.i32(0));
    return b.clamp(subscript, b.i32(0), last);
}

Value divideUnsigned(Builder& b, Op op, const Values& x) {
    const Value dividend = b.convert(x[0], Scalar::U32);
    return b.convert(b.binary(op, dividend, b.convert(x[1], Scalar::U32)), Scalar::I32);
}

Function expandHalves(const Function& function) {
    Builder b;
    Copier(b, function)
        .copy(function.body,
              [&](const Instruction& each, const Values& x) -> std::optional<Values> {
                  if (each.op != Op::FromHalf && each.op != Op::ToHalf) return std::nullopt;
                  return Values{convertHalfByBits(b, each.op, x[0])};
              });
    return b.finish();
}

Function defineEdgeCases(const Function& function, const std::vector<Parameter>& parameters,
                         TargetArithmetic target) {
    Builder b;
    Copier copier(b, function);
    const auto define = [&](const Instruction& instruction,
                            const Values& operands) -> std::optional<Values> {
        const Op op = instruction.op;
        if (isIn(op, OpInfo::Divides) && instruction.proven)
            return Values{divideUnsigned(b, op, operands)};
        if (isOperator(op))
            return defineArithmetic(b, op, operands, function.typeOf(instruction.results[0]),
                                    target);
        if (op != Op::Gather && op != Op::AtomicSet && !usesScatterArray(op)) return std::nullopt;
        const Instruction access = copier.translated(instruction, operands);
        if (op == Op::AtomicSet) return Values{definedAtomic(b, access, target)};
        return definedAccess(b, access, parameters[access.target], target);
    };
    copier.copy(function.body, define);
    return b.finish();
}

} // namespace brook::passes
