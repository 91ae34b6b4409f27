#include "frontend/arithmetic.h"

#include "support/text.h"

#include <algorithm>
#include <array>

namespace brook::frontend {

using namespace ir;
using syntax::Operator;

Operand Arithmetic::literal(Constant value) {
    const Value exact = b_.constant(value);
    if (value.type != Scalar::F64) return fromLanes({exact});
    return {Type(Scalar::F32, 1), {b_.convert(exact, Scalar::F32)}, {exact}};
}

Operand Arithmetic::zero(const Type& type) {
    Operand result{type, {}};
    for (const Scalar leaf : type.asElement().valueTypes())
        result.leaves.push_back(b_.constant(leaf, 0));
    return result;
}

Operand Arithmetic::fromLanes(Values lanes) const {
    const Type type(b_.typeOf(lanes[0]), static_cast<int>(lanes.size()));
    return {type, std::move(lanes)};
}

void Arithmetic::requireNumeric(const Operand& value, SourceLocation where) const {
    if (!value.type.isNumeric())
        diagnostics_.fail(where, concat("expected a scalar or a vector, not ", quoted(value.type)));
}

void Arithmetic::requireInteger(const Type& type, SourceLocation where) const {
    if (isFloat(type.scalar()))
        diagnostics_.fail(where, concat("this operator needs integers, not ", quoted(type)));
}

Operand Arithmetic::cast(const Operand& value, const Type& type, SourceLocation where) {
    if (value.type == type) return {type, value.leaves};
    if (!value.type.isNumeric() || !type.isNumeric())
        diagnostics_.fail(where,
                          concat("cannot convert ", quoted(value.type), " to ", quoted(type)));
    const Scalar scalar = valueTypeOf(type.scalar());
    const bool wantsDigits = scalar == Scalar::F64 && !value.precise.empty();
    Values lanes = wantsDigits ? value.precise : value.leaves;
    lanes.resize(std::min<size_t>(lanes.size(), type.lanes()));
    for (Value& lane : lanes) lane = b_.convert(lane, scalar);
    lanes.resize(type.lanes(), Value(lanes.back()));
    return {type, std::move(lanes)};
}

Operand Arithmetic::convert(const Operand& value, const Type& type, SourceLocation where) {
    Operand result = cast(value, type, where);
    const int lanes = value.type.lanes();
    if (lanes > type.lanes())
        diagnostics_.warning(where, concat(quoted(value.type), " is truncated to ", quoted(type)));
    else if (lanes > 1 && lanes < type.lanes())
        diagnostics_.warning(where, concat(quoted(value.type), " is extended to ", quoted(type),
                                           " by repeating its last lane"));
    return result;
}

Values Arithmetic::subscripts(const Operand& value, bool mayBeNegative, SourceLocation where) {
    requireNumeric(value, where);
    Values lanes = value.leaves;
    for (Value& lane : lanes) {
        const Scalar type = b_.typeOf(lane);
        if (isFloat(type)) {
            lane = b_.add(lane, b_.floating(type, 0.25));
            if (mayBeNegative) lane = b_.call("floor", {lane});
        } else if (type > Scalar::I32) {
            if (isSigned(type)) lane = b_.max(lane, b_.like(lane, -1));
            lane = b_.min(lane, b_.like(lane, INT32_MAX));
        }
        lane = b_.convert(lane, Scalar::I32);
    }
    return lanes;
}

Type Arithmetic::commonType(std::span<const Operand> operands, SourceLocation where) const {
    // The scalars are listed in the order of C's usual conversions.
    Scalar scalar = Scalar::I32;
    int lanes = 1;
    for (const Operand& operand : operands) {
        requireNumeric(operand, where);
        scalar = std::max(scalar, valueTypeOf(operand.type.scalar()));
        lanes = std::max(lanes, operand.type.lanes());
    }
    return {scalar, lanes};
}

bool Arithmetic::isFlexible(std::span<const Operand> operands) const {
    const auto isLiteral = [](const Operand& operand) { return !operand.precise.empty(); };
    return std::ranges::any_of(operands, isLiteral) &&
           std::ranges::all_of(operands, [&](const Operand& operand) {
               const bool isKnownInteger = operand.leaves.size() == 1 &&
                                           !isFloat(operand.type.scalar()) &&
                                           b_.constantOf(operand.leaves[0]);
               return isLiteral(operand) || isKnownInteger;
           });
}

Operand Arithmetic::apply(std::span<const Operand> operands, const Type& type, SourceLocation where,
                          const Rule& rule) {
    const auto applyIn = [&](const Type& common) {
        std::vector<Values> converted;
        for (const Operand& operand : operands)
            converted.push_back(convert(operand, common, where).leaves);
        return rule(converted);
    };
    Operand result = fromLanes(applyIn(type));
    if (result.type.scalar() == Scalar::F32 && isFlexible(operands))
        result.precise = applyIn(Type(Scalar::F64, type.lanes()));
    return result;
}

Operand Arithmetic::unary(Operator op, const Operand& value, SourceLocation where) {
    Type type = commonType({&value, 1}, where);
    if (op == Operator::Not) type = Type(Scalar::Bool, type.lanes());
    if (op == Operator::BitNot) requireInteger(type, where);
    return apply({&value, 1}, type, where, [&](std::span<const Values> x) {
        Values lanes = x[0];
        if (op != Operator::Add)
            for (Value& lane : lanes)
                lane = op == Operator::Subtract ? b_.neg(lane) : b_.bitNot(lane);
        return lanes;
    });
}

Value Arithmetic::binaryLane(Operator op, Value left, Value right) {
    switch (op) {
    case Operator::Add: return b_.add(left, right);
    case Operator::Subtract: return b_.sub(left, right);
    case Operator::Multiply: return b_.mul(left, right);
    case Operator::Divide: return b_.div(left, right);
    case Operator::Remainder:
        return isFloat(b_.typeOf(left)) ? b_.call("fmod", {left, right}) : b_.rem(left, right);
    case Operator::ShiftLeft: return b_.binary(Op::Shl, left, right);
    case Operator::ShiftRight: return b_.binary(Op::Shr, left, right);
    case Operator::And:
    case Operator::BitAnd: return b_.bitAnd(left, right);
    case Operator::Or:
    case Operator::BitOr: return b_.bitOr(left, right);
    case Operator::BitXor: return b_.binary(Op::Xor, left, right);
    case Operator::Less: return b_.lt(left, right);
    case Operator::LessOrEqual: return b_.le(left, right);
    case Operator::Greater: return b_.binary(Op::Lt, right, left);
    case Operator::GreaterOrEqual: return b_.binary(Op::Le, right, left);
    case Operator::Equal: return b_.eq(left, right);
    case Operator::NotEqual: return b_.ne(left, right);
    default: throw InternalError("not an operator on lanes");
    }
}

Operand Arithmetic::binary(Operator op, const Operand& left, const Operand& right,
                           SourceLocation where) {
    const std::array operands{left, right};
    Type type = commonType(operands, where);
    if (op >= Operator::ShiftLeft && op <= Operator::BitXor) requireInteger(type, where);
    if (op == Operator::ShiftLeft || op == Operator::ShiftRight)
        type = Type(commonType({&left, 1}, where).scalar(), type.lanes());
    if (op == Operator::And || op == Operator::Or) type = Type(Scalar::Bool, type.lanes());
    return apply(operands, type, where, [&](std::span<const Values> x) {
        Values lanes;
        for (int lane = 0; lane < type.lanes(); ++lane)
            lanes.push_back(binaryLane(op, x[0][lane], x[1][lane]));
        return lanes;
    });
}

Operand Arithmetic::select(const Operand& condition, const Operand& whenTrue,
                           const Operand& whenFalse, SourceLocation where) {
    const std::array arms{whenTrue, whenFalse};
    const Type common = commonType(arms, where);
    const Type type(common.scalar(), std::max(common.lanes(), condition.type.lanes()));
    const Values chosen = convert(condition, Type(Scalar::Bool, type.lanes()), where).leaves;
    return apply(arms, type, where, [&](std::span<const Values> x) {
        Values lanes;
        for (int lane = 0; lane < type.lanes(); ++lane)
            lanes.push_back(b_.select(chosen[lane], x[0][lane], x[1][lane]));
        return lanes;
    });
}

} // namespace brook::frontend
