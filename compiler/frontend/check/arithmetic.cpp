#include "frontend/check/arithmetic.h"

#include "ir/float_bits.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace brook::frontend {

using namespace ir;
using syntax::Operator;

Operand Arithmetic::literal(Constant value) {
    const Operand result = fromLanes({b_.constant(value)});
    return value.type == Scalar::F64 ? flexible(result, {}) : result;
}

/// A known value is rounded only once, and stays a double if it lies outside a float's range.
/// Any other is computed a second time, in floats. The form that is not used is dead code.
Operand Arithmetic::flexible(Operand precise, const std::function<Values()>& inFloat) {
    if (rules_ == Rules::Host) return precise;
    Values narrow;
    for (const Value lane : precise.leaves) {
        const auto known = b_.constantOf(lane);
        if (!known) {
            narrow = inFloat();
            break;
        }
        narrow.push_back(b_.convert(lane, Scalar::F32));
        const double value = b_.constantOf(narrow.back())->asDouble();
        if ((value == 0 || std::isinf(value)) && value != known->asDouble()) return precise;
    }
    precise.asFloat = std::move(narrow);
    return precise;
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
    Values lanes = scalar == Scalar::F32 && !value.asFloat.empty() ? value.asFloat : value.leaves;
    lanes.resize(std::min<size_t>(lanes.size(), type.lanes()));
    for (Value& lane : lanes) {
        // The host's fixed types round at once, and take their own integers as steps.
        const bool isFixed = rules_ == Rules::Host && type.scalar() > Scalar::Half;
        if (isFixed && value.type.scalar() != memoryTypeOf(type.scalar()))
            lane = encodeField(b_, type.scalar(), b_.convert(lane, scalar));
        lane = isFixed ? decodeField(b_, type.scalar(), lane) : b_.convert(lane, scalar);
    }
    lanes.resize(type.lanes(), Value(lanes.back()));
    Operand result{type, std::move(lanes)};
    return value.type.holdsHalf() ? result : rounded(std::move(result));
}

Operand Arithmetic::rounded(Operand value) {
    changeHalves(value.type, value.leaves, [&](Value leaf) {
        if (beforeRounding_.contains(leaf)) return leaf;
        const Value result = roundToField(b_, Scalar::Half, leaf);
        beforeRounding_.emplace(result, b_.constantOf(result) ? result : leaf);
        return result;
    });
    return value;
}

void Arithmetic::store(const Place& target, Operand value) {
    // Writing an output rounds it anyway, and doing so twice would take time.
    if (target.roundsLater())
        changeHalves(value.type, value.leaves, [&](Value leaf) {
            const auto found = beforeRounding_.find(leaf);
            return found == beforeRounding_.end() ? leaf : found->second;
        });
    target.store(b_, value.leaves);
}

Operand Arithmetic::convert(const Operand& value, const Type& type, SourceLocation where) {
    Operand result = cast(value, type, where);
    warnOfLanes(value.type, type, where);
    return result;
}

void Arithmetic::warnOfLanes(const Type& from, const Type& to, SourceLocation where) const {
    if (from.lanes() > to.lanes())
        diagnostics_.warning(where, concat(quoted(from), " is truncated to ", quoted(to)));
    else if (from.lanes() > 1 && from.lanes() < to.lanes())
        diagnostics_.warning(where, concat(quoted(from), " is extended to ", quoted(to),
                                           " by repeating its last lane"));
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
        lane = type == Scalar::F32 && !b_.constantOf(lane)
                   ? b_.emitValue({.op = Op::ConvertPosition, .operands = {lane}}, Scalar::I32)
                   : b_.convert(lane, Scalar::I32);
    }
    return lanes;
}

Type Arithmetic::commonType(std::span<const Operand> operands, SourceLocation where) const {
    // The scalars are listed in the order of C's usual conversions.
    Scalar scalar = Scalar::I32;
    int lanes = 1;
    for (const Operand& operand : operands) {
        requireNumeric(operand, where);
        if (operand.asFloat.empty()) scalar = std::max(scalar, valueTypeOf(operand.type.scalar()));
        lanes = std::max(lanes, operand.type.lanes());
    }
    const auto isDouble = [](const Operand& each) { return each.type.scalar() == Scalar::F64; };
    return {!isFloat(scalar) && std::ranges::any_of(operands, isDouble) ? Scalar::F64 : scalar,
            lanes};
}

Scalar Arithmetic::floatTypeFor(std::span<const Operand> operands, SourceLocation where) const {
    const Scalar common = commonType(operands, where).scalar();
    const auto isWhole = [](const Operand& each) { return !isFloat(each.type.scalar()); };
    const bool isPromoted = rules_ == Rules::Host && std::ranges::any_of(operands, isWhole);
    return isFloat(common) && !isPromoted ? common : Scalar::F64;
}

bool Arithmetic::areFlexible(std::span<const Operand> operands) const {
    return std::ranges::all_of(operands, [](const Operand& operand) {
        return !operand.asFloat.empty() || !isFloat(operand.type.scalar());
    });
}

Operand Arithmetic::apply(std::span<const Operand> operands, const Type& type, SourceLocation where,
                          const Rule& rule) {
    const auto applyIn = [&](const Type& common) {
        std::vector<Values> converted;
        for (const Operand& operand : operands)
            converted.push_back(cast(operand, common, where).leaves);
        return rule(converted);
    };
    Operand result = fromLanes(applyIn(type));
    for (const Operand& operand : operands) warnOfLanes(operand.type, type, where);
    if (result.type.scalar() != Scalar::F64 || !areFlexible(operands)) return result;
    return flexible(result, [&] { return applyIn(Type(Scalar::F32, type.lanes())); });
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
    Operand result = apply(arms, type, where, [&](std::span<const Values> x) {
        Values lanes;
        for (int lane = 0; lane < type.lanes(); ++lane)
            lanes.push_back(b_.select(chosen[lane], x[0][lane], x[1][lane]));
        return lanes;
    });
    // Arms of one type are not promoted.
    const Scalar own = whenTrue.type.scalar();
    if (own != whenFalse.type.scalar() || own == type.scalar()) return result;
    const Type kept(own, type.lanes());
    return isFloat(own) ? Operand{kept, result.leaves} : cast(result, kept, where);
}

} // namespace brook::frontend
