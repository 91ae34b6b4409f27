#include "ir/fold.h"

#include "ir/builtins.h"
#include "ir/float_bits.h"

#include <brook/math.h>

#include <cmath>
#include <limits>

namespace brook::ir {
namespace {

Constant truth(bool value) { return {Scalar::Bool, value ? 1U : 0U}; }

double minimum(double a, double b) {
    return a < b || std::isnan(b) || (a == b && std::signbit(a)) ? a : b;
}

// A double has more than twice a float's digits, so these round to the float result exactly.
std::optional<Constant> foldFloats(Op op, Scalar type, double a, double b) {
    switch (op) {
    case Op::Add: return Constant::fromDouble(type, a + b);
    case Op::Sub: return Constant::fromDouble(type, a - b);
    case Op::Mul: return Constant::fromDouble(type, a * b);
    case Op::Div: return Constant::fromDouble(type, a / b);
    case Op::Neg: return Constant::fromDouble(type, -a);
    case Op::Min: return Constant::fromDouble(type, minimum(a, b));
    case Op::Max: return Constant::fromDouble(type, -minimum(-a, -b));
    case Op::Eq: return truth(a == b);
    case Op::Ne: return truth(a != b);
    case Op::Lt: return truth(a < b);
    case Op::Le: return truth(a <= b);
    default: return std::nullopt;
    }
}

uint64_t quotient(Constant a, Constant b) {
    if (b.bits == 0) return a.bits;
    if (!isSigned(a.type)) return a.bits / b.bits;
    return b.asInteger() == -1 ? 0 - a.bits : static_cast<uint64_t>(a.asInteger() / b.asInteger());
}

std::optional<Constant> foldIntegers(Op op, Constant a, Constant b) {
    const auto wrapped = [&](uint64_t bits) { return Constant::fromBits(a.type, bits); };
    const bool less = isSigned(a.type) ? a.asInteger() < b.asInteger() : a.bits < b.bits;
    const uint64_t shift = b.bits % bitsOf(a.type);
    switch (op) {
    case Op::Add: return wrapped(a.bits + b.bits);
    case Op::Sub: return wrapped(a.bits - b.bits);
    case Op::Mul: return wrapped(a.bits * b.bits);
    case Op::Div: return wrapped(quotient(a, b));
    case Op::Rem: return wrapped(b.bits == 0 ? 0 : a.bits - quotient(a, b) * b.bits);
    case Op::Neg: return wrapped(0 - a.bits);
    case Op::Min: return less ? a : b;
    case Op::Max: return less ? b : a;
    case Op::And: return wrapped(a.bits & b.bits);
    case Op::Or: return wrapped(a.bits | b.bits);
    case Op::Xor: return wrapped(a.bits ^ b.bits);
    case Op::Shl: return wrapped(a.bits << shift);
    case Op::Shr: return wrapped(isSigned(a.type) ? a.asInteger() >> shift : a.bits >> shift);
    case Op::Eq: return truth(a == b);
    case Op::Ne: return truth(a != b);
    case Op::Lt: return truth(less);
    case Op::Le: return truth(less || a == b);
    default: return std::nullopt;
    }
}

Constant floatToInteger(double value, Scalar type) {
    if (std::isnan(value)) return {type, 0};
    const double limit = std::ldexp(1.0, bitsOf(type) - (isSigned(type) ? 1 : 0));
    if (value >= limit) return Constant::highest(type);
    if (value <= (isSigned(type) ? -limit : 0.0)) return Constant::lowest(type);
    return Constant::fromBits(type, value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value))
                                              : static_cast<uint64_t>(value));
}

template <typename Float> Float integerToFloat(Constant value) {
    return isSigned(value.type) ? static_cast<Float>(value.asInteger())
                                : static_cast<Float>(value.bits);
}

} // namespace

Constant convertConstant(Constant value, Scalar type) {
    if (type == Scalar::Bool)
        return truth(isFloat(value.type) ? value.asDouble() != 0 : value.bits != 0);
    if (isFloat(value.type))
        return isFloat(type) ? Constant::fromDouble(type, value.asDouble())
                             : floatToInteger(value.asDouble(), type);
    if (type == Scalar::F32) return Constant::fromDouble(type, integerToFloat<float>(value));
    if (type == Scalar::F64) return Constant::fromDouble(type, integerToFloat<double>(value));
    return Constant::fromBits(type, value.bits);
}

Constant identityOf(Op op, Scalar type) {
    switch (op) {
    case Op::Mul: return Constant::fromInteger(type, 1);
    case Op::Min: return Constant::highest(type);
    case Op::Max: return Constant::lowest(type);
    case Op::And: return Constant::fromInteger(type, -1);
    default: return Constant::fromInteger(type, 0);
    }
}

Constant vanishingValueOf(Op op, Scalar type) {
    if (!isFloat(type) || op == Op::Mul) return identityOf(op, type);
    return Constant::fromDouble(type,
                                op == Op::Add ? -0.0 : std::numeric_limits<double>::quiet_NaN());
}

std::optional<Constant> fold(const Instruction& instruction, Scalar resultType,
                             std::span<const Constant> operands) {
    const Constant first = operands.front();
    const Constant last = operands.back();
    switch (instruction.op) {
    case Op::Convert: return convertConstant(first, resultType);
    case Op::Bitcast: return Constant::fromBits(resultType, first.bits);
    case Op::FromHalf:
    case Op::ToHalf: {
        Builder folder;
        return folder.constantOf(convertHalfByBits(folder, instruction.op, folder.constant(first)));
    }
    case Op::Select: return operands[first.bits ? 1 : 2];
    case Op::Call: return builtinAt(instruction.target).evaluate(operands);
    case Op::Wrap:
        return Constant::fromInteger(resultType, math::wrap(first.asInteger(), last.asInteger()));
    case Op::Mirror:
        return Constant::fromInteger(resultType, math::mirror(first.asInteger(), last.asInteger()));
    default:
        return isFloat(first.type)
                   ? foldFloats(instruction.op, first.type, first.asDouble(), last.asDouble())
                   : foldIntegers(instruction.op, first, last);
    }
}

bool isRightIdentity(Op op, Constant right) {
    const Scalar type = right.type;
    if (isFloat(type)) {
        if (op == Op::Min || op == Op::Max) return right.asDouble() != right.asDouble();
        if (op == Op::Add) return right == Constant::fromDouble(type, -0.0);
    }
    switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Or:
    case Op::Xor:
    case Op::Shl:
    case Op::Shr: return right.bits == 0;
    case Op::Mul:
    case Op::Div: return right == Constant::fromInteger(type, 1);
    case Op::And: return right == Constant::fromInteger(type, -1);
    case Op::Min: return right == Constant::highest(type);
    case Op::Max: return right == Constant::lowest(type);
    default: return false;
    }
}

} // namespace brook::ir
