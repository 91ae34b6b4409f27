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
    const Operand result = fromComponents({b_.constant(value)});
    return value.type == Scalar::F64 ? flexible(result, {}) : result;
}

/// Makes a flexible operand: a double that becomes a float where it meets one. A constant is
/// rounded only once, and stays a double if it lies outside a float's range. Any other value is
/// computed a second time, in floats. The form that is not used is dead code.
Operand Arithmetic::flexible(Operand precise, const std::function<Values()>& inFloat) {
    if (rules_ != Rules::Kernel) return precise;
    Values narrow;
    for (const Value component : precise.leaves) {
        const auto known = b_.constantOf(component);
        if (!known) {
            narrow = inFloat();
            break;
        }
        narrow.push_back(b_.convert(component, Scalar::F32));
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

Operand Arithmetic::fromComponents(Values components) const {
    const Type type(b_.typeOf(components[0]), static_cast<int>(components.size()));
    return {type, std::move(components)};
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
    Values components =
        scalar == Scalar::F32 && !value.asFloat.empty() ? value.asFloat : value.leaves;
    components.resize(std::min<size_t>(components.size(), type.components()));
    for (Value& component : components) {
        // The host's fixed types round at once, and take an integer of their storage type as the
        // raw value.
        const bool isFixed = rules_ != Rules::Kernel && isFixedPoint(type.scalar());
        if (isFixed && value.type.scalar() != memoryTypeOf(type.scalar()))
            component = encodeField(b_, type.scalar(), b_.convert(component, scalar));
        component =
            isFixed ? decodeField(b_, type.scalar(), component) : b_.convert(component, scalar);
    }
    components.resize(type.components(), Value(components.back()));
    Operand result{type, std::move(components)};
    return value.type.scalar() == type.scalar() ? result : rounded(std::move(result));
}

Operand Arithmetic::rounded(Operand value) {
    changeHalves(value.type, value.leaves, [&](Scalar field, Value leaf) {
        if (beforeRounding_.contains({field, leaf})) return leaf;
        const Value result = roundToField(b_, field, leaf);
        beforeRounding_.emplace(std::pair(field, result), b_.constantOf(result) ? result : leaf);
        return result;
    });
    return value;
}

void Arithmetic::store(const Place& target, Operand value) {
    // Writing an output rounds it anyway, and doing so twice would take time.
    if (target.roundsLater())
        changeHalves(value.type, value.leaves, [&](Scalar field, Value leaf) {
            const auto found = beforeRounding_.find({field, leaf});
            return found == beforeRounding_.end() ? leaf : found->second;
        });
    target.store(b_, value.leaves);
}

Operand Arithmetic::convert(const Operand& value, const Type& type, SourceLocation where) {
    Operand result = cast(value, type, where);
    warnOfComponents(value.type, type, where);
    return result;
}

void Arithmetic::warnOfComponents(const Type& from, const Type& to, SourceLocation where) const {
    if (from.components() > to.components())
        diagnostics_.warning(where, concat(quoted(from), " is truncated to ", quoted(to)));
    else if (from.components() > 1 && from.components() < to.components())
        diagnostics_.warning(where, concat(quoted(from), " is extended to ", quoted(to),
                                           " by repeating its last component"));
}

Values Arithmetic::subscripts(const Operand& value, bool mayBeNegative, SourceLocation where) {
    requireNumeric(value, where);
    Values components = value.leaves;
    for (Value& component : components) {
        const Scalar type = b_.typeOf(component);
        if (isFloat(type)) {
            component = b_.add(component, b_.floating(type, 0.25));
            if (mayBeNegative) component = b_.call("floor", {component});
        } else if (type == Scalar::U32 || sizeOf(type) > sizeOf(Scalar::I32)) {
            if (isSigned(type)) component = b_.max(component, b_.like(component, -1));
            component = b_.min(component, b_.like(component, INT32_MAX));
        }
        component =
            type == Scalar::F32 && !b_.constantOf(component)
                ? b_.emitValue({.op = Op::ConvertPosition, .operands = {component}}, Scalar::I32)
                : b_.convert(component, Scalar::I32);
    }
    return components;
}

Type Arithmetic::commonType(std::span<const Operand> operands, SourceLocation where) const {
    Scalar scalar = Scalar::I32;
    int components = 1;
    for (const Operand& operand : operands) {
        requireNumeric(operand, where);
        if (operand.asFloat.empty()) scalar = widerOf(scalar, valueTypeOf(operand.type.scalar()));
        components = std::max(components, operand.type.components());
    }
    const auto isDouble = [](const Operand& each) { return each.type.scalar() == Scalar::F64; };
    return {!isFloat(scalar) && std::ranges::any_of(operands, isDouble) ? Scalar::F64 : scalar,
            components};
}

Scalar Arithmetic::floatTypeFor(std::span<const Operand> operands, SourceLocation where) const {
    const Scalar common = commonType(operands, where).scalar();
    const auto isWhole = [](const Operand& each) { return !isFloat(each.type.scalar()); };
    const bool isPromoted = rules_ != Rules::Kernel && std::ranges::any_of(operands, isWhole);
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
    Operand result = fromComponents(applyIn(type));
    for (const Operand& operand : operands) warnOfComponents(operand.type, type, where);
    if (result.type.scalar() != Scalar::F64 || !areFlexible(operands)) return result;
    return flexible(result, [&] { return applyIn(Type(Scalar::F32, type.components())); });
}

Operand Arithmetic::unary(Operator op, const Operand& value, SourceLocation where) {
    Type type = commonType({&value, 1}, where);
    if (op == Operator::Not) type = Type(Scalar::Bool, type.components());
    if (op == Operator::BitNot) requireInteger(type, where);
    return apply({&value, 1}, type, where, [&](std::span<const Values> x) {
        Values components = x[0];
        if (op != Operator::Add)
            for (Value& component : components)
                component = op == Operator::Subtract ? b_.neg(component) : b_.bitNot(component);
        return components;
    });
}

Value Arithmetic::binaryComponent(Operator op, Value left, Value right) {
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
    default: throw InternalError("not an operator on components");
    }
}

Operand Arithmetic::binary(Operator op, const Operand& left, const Operand& right,
                           SourceLocation where) {
    const std::array operands{left, right};
    Type type = commonType(operands, where);
    // The host cannot tell a literal from a double, so beside its float vectors both are floats.
    const auto isScalarOrFloat = [](const Operand& each) {
        return each.type.components() == 1 || each.type.scalar() == Scalar::F32;
    };
    if (rules_ != Rules::Kernel && type.components() > 1 &&
        std::ranges::all_of(operands, isScalarOrFloat))
        type = Type(Scalar::F32, type.components());
    if (syntax::worksOnBits(op)) requireInteger(type, where);
    if (op == Operator::ShiftLeft || op == Operator::ShiftRight)
        type = Type(commonType({&left, 1}, where).scalar(), type.components());
    if (op == Operator::And || op == Operator::Or) type = Type(Scalar::Bool, type.components());
    return apply(operands, type, where, [&](std::span<const Values> x) {
        Values components;
        for (int component = 0; component < type.components(); ++component)
            components.push_back(binaryComponent(op, x[0][component], x[1][component]));
        return components;
    });
}

Operand Arithmetic::select(const Operand& condition, const Operand& whenTrue,
                           const Operand& whenFalse, SourceLocation where) {
    const std::array arms{whenTrue, whenFalse};
    const Type common = commonType(arms, where);
    const Type type(common.scalar(), std::max(common.components(), condition.type.components()));
    const Values chosen = convert(condition, Type(Scalar::Bool, type.components()), where).leaves;
    Operand result = apply(arms, type, where, [&](std::span<const Values> x) {
        Values components;
        for (int component = 0; component < type.components(); ++component)
            components.push_back(b_.select(chosen[component], x[0][component], x[1][component]));
        return components;
    });
    // Arms of one type are not promoted.
    if (whenTrue.type.isEnum() || whenFalse.type.isEnum())
        return whenTrue.type == whenFalse.type && type.components() == 1
                   ? cast(result, whenTrue.type, where)
                   : result;
    const Scalar own = whenTrue.type.scalar();
    if (own != whenFalse.type.scalar() || own == type.scalar()) return result;
    const Type kept(own, type.components());
    return isFloat(own) ? Operand{kept, result.leaves} : cast(result, kept, where);
}

} // namespace brook::frontend
