#include "ir/float_bits.h"

#include <cmath>

namespace brook::ir {
namespace {

struct Format {
    int fractionBits;
    int bias;
};

Format formatOf(Scalar type) { return type == Scalar::F32 ? Format{23, 127} : Format{52, 1023}; }

/// The exponent must be that of a normal number.
Value powerOfTwo(Builder& b, Scalar type, Value exponent) {
    const Format format = formatOf(type);
    const Value biased =
        b.convert(b.add(exponent, b.i32(format.bias)), unsignedOfSize(sizeOf(type)));
    return b.bitcast(b.shl(biased, format.fractionBits), type);
}

Value u32(Builder& b, int64_t value) { return b.constant(Scalar::U32, value); }

constexpr int halfShift = 13; // A float has that many more bits of fraction.
constexpr int64_t halfRebias = int64_t{127 - 15} << 23;
constexpr int64_t halfInfinity = 0x7c00;
constexpr int64_t floatInfinity = 0x7f800000;

Value halfToFloat(Builder& b, Value stored) {
    const Value bits = b.convert(stored, Scalar::U32);
    const Value magnitude = b.bitAnd(bits, u32(b, 0x7fff));
    const Value shifted = b.shl(magnitude, halfShift);
    const Value normal = b.add(shifted, u32(b, halfRebias));
    const Value special = b.bitOr(shifted, u32(b, floatInfinity));
    const Value subnormal =
        floatBits(b, b.mul(b.convert(magnitude, Scalar::F32), b.floating(Scalar::F32, 0x1p-24)));
    Value result = b.select(b.lt(magnitude, u32(b, 0x400)), subnormal, normal);
    result = b.select(b.lt(magnitude, u32(b, halfInfinity)), result, special);
    return b.bitcast(b.bitOr(result, b.shl(b.shr(bits, 15), 31)), Scalar::F32);
}

Value floatToHalf(Builder& b, Value value) {
    const Value absolute = b.call("fabs", {value});
    const Value magnitude = floatBits(b, absolute);
    // Floats near 0.5 are spaced as subnormal halves are, so adding 0.5 rounds to one.
    const Value anchor = b.floating(Scalar::F32, 0.5);
    const Value subnormal = b.sub(floatBits(b, b.add(absolute, anchor)), floatBits(b, anchor));
    const Value odd = b.bitAnd(b.shr(magnitude, halfShift), u32(b, 1));
    const Value rounded = b.add(b.add(magnitude, u32(b, 0xfff - halfRebias)), odd);
    const Value normal = b.min(b.shr(rounded, halfShift), u32(b, halfInfinity));
    Value result = b.select(b.lt(absolute, b.floating(Scalar::F32, 0x1p-14)), subnormal, normal);
    result = b.select(b.ne(value, value), u32(b, 0x7e00), result);
    return b.convert(b.bitOr(result, b.shl(b.shr(floatBits(b, value), 31), 15)), Scalar::U16);
}

constexpr int bfloatShift = 16; // A bfloat16 is the upper half of a float.

Value bfloatToFloat(Builder& b, Value stored) {
    return b.bitcast(b.shl(b.convert(stored, Scalar::U32), bfloatShift), Scalar::F32);
}

Value floatToBfloat(Builder& b, Value value) {
    const Value bits = floatBits(b, value);
    const Value odd = b.bitAnd(b.shr(bits, bfloatShift), u32(b, 1));
    const Value rounded = b.add(b.add(bits, u32(b, 0x7fff)), odd);
    // Rounding could turn a NaN into an infinity or a zero.
    const Value quiet = b.bitOr(bits, u32(b, 0x400000));
    return b.convert(b.shr(b.select(b.ne(value, value), quiet, rounded), bfloatShift), Scalar::U16);
}

Value fixedScale(Builder& b, Scalar field) {
    return b.constant(Scalar::F32, Constant::highest(memoryTypeOf(field)).asInteger());
}

} // namespace

Value floatBits(Builder& b, Value value) {
    return b.bitcast(value, unsignedOfSize(sizeOf(b.typeOf(value))));
}

Value copySign(Builder& b, Value magnitude, Value sign) {
    const Scalar type = b.typeOf(magnitude);
    const Value signBit = b.bitAnd(floatBits(b, sign), floatBits(b, b.floating(type, -0.0)));
    return b.bitcast(b.bitOr(floatBits(b, b.call("fabs", {magnitude})), signBit), type);
}

Value scaleByPowerOfTwo(Builder& b, Value value, Value exponent) {
    const Scalar type = b.typeOf(value);
    const Format format = formatOf(type);
    const Value lowest = b.i32(1 - format.bias);
    const Value highest = b.i32(format.bias);
    // The steps that scale down stay clear of the subnormals, so that only the last product rounds.
    const Value stepDown = b.i32(2 - format.bias + format.fractionBits);
    for (int round = 0; round < 2; ++round) {
        const Value down = b.select(b.lt(exponent, lowest), stepDown, b.i32(0));
        const Value step = b.select(b.lt(highest, exponent), highest, down);
        value = b.mul(value, powerOfTwo(b, type, step));
        exponent = b.sub(exponent, step);
    }
    return b.mul(value, powerOfTwo(b, type, b.clamp(exponent, lowest, highest)));
}

Values splitExponent(Builder& b, Value value) {
    const Scalar type = b.typeOf(value);
    const Format format = formatOf(type);
    const Value absolute = b.call("fabs", {value});
    const Value isSubnormal = b.lt(absolute, b.floating(type, std::ldexp(1.0, 1 - format.bias)));
    const Value lift = b.select(isSubnormal, b.i32(format.fractionBits), b.i32(0));
    const Value bits = floatBits(b, b.mul(value, powerOfTwo(b, type, lift)));
    const Value exponentMask = floatBits(b, b.constant(Constant::highest(type)));
    const Value biased = b.shr(b.bitAnd(bits, exponentMask), format.fractionBits);
    const Value exponent =
        b.sub(b.sub(b.convert(biased, Scalar::I32), lift), b.i32(format.bias - 1));
    const Value mantissa = b.bitcast(
        b.bitOr(b.bitAnd(bits, b.bitNot(exponentMask)), floatBits(b, b.floating(type, 0.5))), type);
    const Value isFinite = b.lt(absolute, b.constant(Constant::highest(type)));
    const Value isOrdinary = b.bitAnd(isFinite, b.ne(value, b.like(value, 0)));
    return {b.select(isOrdinary, mantissa, value), b.select(isOrdinary, exponent, b.i32(0))};
}

Value convertHalfByBits(Builder& b, Op op, Value value) {
    return op == Op::FromHalf ? halfToFloat(b, value) : floatToHalf(b, value);
}

Value decodeField(Builder& b, Scalar field, Value stored) {
    if (field == Scalar::Half)
        return b.emitValue({.op = Op::FromHalf, .operands = {stored}}, Scalar::F32);
    if (field == Scalar::BFloat16) return bfloatToFloat(b, stored);
    const Value value = b.convert(stored, valueTypeOf(field));
    return isFixedPoint(field) ? b.div(value, fixedScale(b, field)) : value;
}

Value encodeField(Builder& b, Scalar field, Value value) {
    if (field == Scalar::Half)
        return b.emitValue({.op = Op::ToHalf, .operands = {value}}, Scalar::U16);
    if (field == Scalar::BFloat16) return floatToBfloat(b, value);
    if (isFixedPoint(field)) {
        const Value positive = b.select(b.lt(b.like(value, 0), value), value, b.like(value, 0));
        const Value one = b.like(value, 1);
        const Value saturated = b.select(b.lt(positive, one), positive, one);
        value = b.call("round", {b.mul(saturated, fixedScale(b, field))});
    }
    return b.convert(value, memoryTypeOf(field));
}

} // namespace brook::ir
