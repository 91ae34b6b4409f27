#include "ir/exact_functions.h"

#include "ir/float_bits.h"

#include <cfloat>
#include <cmath>

namespace brook::ir::exact {
namespace {

Value magnitudeOf(Builder& b, Value x) { return b.call("fabs", {x}); }
Value infinityFor(Builder& b, Value x) { return b.constant(Constant::highest(b.typeOf(x))); }
Value isZero(Builder& b, Value x) { return b.eq(x, b.like(x, 0)); }
Value exponentOf(Builder& b, Value x) { return b.sub(splitExponent(b, x)[1], b.i32(1)); }
int widthOf(Builder& b, Value x) { return bitsOf(b.typeOf(x)); }

/// Extends an integer with zeros, to a type that has operators.
Value unsignedWord(Builder& b, Value x) {
    const uint32_t size = sizeOf(b.typeOf(x));
    return b.convert(b.convert(x, unsignedOfSize(size)), unsignedOfSize(std::max(size, 4U)));
}

Value countOnes(Builder& b, Value word) {
    return b.convert(b.call("popcount", {word}), Scalar::I32);
}

/// The high half of the product of two u64, by long multiplication of their halves.
Value highProduct(Builder& b, Value x, Value y) {
    const auto low = [&](Value word) { return b.bitAnd(word, b.like(word, UINT32_MAX)); };
    const auto high = [&](Value word) { return b.shr(word, 32); };
    const Value lowest = b.mul(low(x), low(y));
    const Value first = b.add(b.mul(high(x), low(y)), high(lowest));
    const Value second = b.add(b.mul(low(x), high(y)), low(first));
    return b.add(b.add(b.mul(high(x), high(y)), high(first)), high(second));
}

} // namespace

Value signbit(Builder& b, const Values& x) {
    const Value bits = b.bitcast(x[0], signedOfSize(sizeOf(b.typeOf(x[0]))));
    return b.lt(bits, b.like(bits, 0));
}

Value fpclassify(Builder& b, const Values& x) {
    const Scalar type = b.typeOf(x[0]);
    const Value size = magnitudeOf(b, x[0]);
    Value kind = b.select(b.ne(size, size), b.i32(FP_NAN), b.i32(FP_INFINITE));
    kind = b.select(b.lt(size, infinityFor(b, size)), b.i32(FP_NORMAL), kind);
    const Value leastNormal = b.floating(type, type == Scalar::F32 ? FLT_MIN : DBL_MIN);
    kind = b.select(b.lt(size, leastNormal), b.i32(FP_SUBNORMAL), kind);
    return b.select(isZero(b, size), b.i32(FP_ZERO), kind);
}

Value logb(Builder& b, const Values& x) {
    const Value size = magnitudeOf(b, x[0]);
    const Value infinity = infinityFor(b, size);
    const Value exponent = b.convert(exponentOf(b, size), b.typeOf(size));
    const Value unlessZero = b.select(b.lt(size, infinity), exponent, size);
    return b.select(isZero(b, size), b.neg(infinity), unlessZero);
}

Value ilogb(Builder& b, const Values& x) {
    const Value size = magnitudeOf(b, x[0]);
    Value result = exponentOf(b, size);
    result = b.select(b.eq(size, infinityFor(b, size)), b.i32(INT32_MAX), result);
    result = b.select(b.ne(size, size), b.i32(FP_ILOGBNAN), result);
    return b.select(isZero(b, size), b.i32(FP_ILOGB0), result);
}

Value nextafter(Builder& b, const Values& x) {
    const Scalar type = b.typeOf(x[0]);
    const Value bits = floatBits(b, x[0]);
    const Value rises = b.lt(x[0], x[1]);
    const Value shrinks = b.binary(Op::Xor, rises, b.lt(b.like(x[0], 0), x[0]));
    const Value stepped = b.add(bits, b.select(shrinks, b.like(bits, -1), b.like(bits, 1)));
    const Value least = copySign(b, b.constant(Constant::fromBits(type, 1)), x[1]);
    const Value moved = b.select(isZero(b, x[0]), least, b.bitcast(stepped, type));
    const Value unmoved = b.select(b.ne(x[0], x[0]), x[0], x[1]);
    return b.select(b.bitOr(rises, b.lt(x[1], x[0])), moved, unmoved);
}

// Every difference is exact. A multiple of the divisor that overflows is never taken off.
Values remquo(Builder& b, const Values& x) {
    const Value divisor = magnitudeOf(b, x[1]);
    const auto times = [&](int count) { return b.mul(divisor, b.like(divisor, count)); };
    Value rest = b.call("fmod", {magnitudeOf(b, x[0]), times(8)});
    Value quotient = b.i32(0);
    const auto takeIf = [&](Value condition, int count) {
        rest = b.select(condition, b.sub(rest, times(count)), rest);
        quotient = b.select(condition, b.add(quotient, b.i32(count)), quotient);
    };
    for (const int count : {4, 2, 1}) takeIf(b.le(times(count), rest), count);
    // The nearest quotient, and the even one of two.
    const Value lack = b.sub(divisor, rest);
    const Value isOdd = b.convert(b.bitAnd(quotient, b.i32(1)), Scalar::Bool);
    const Value tiesUp = b.bitAnd(isOdd, b.eq(lack, rest));
    takeIf(b.bitOr(b.lt(lack, rest), tiesUp), 1);
    const Value isNegative = signbit(b, {x[0]});
    const Value signsDiffer = b.binary(Op::Xor, isNegative, signbit(b, {x[1]}));
    rest = b.select(isNegative, b.neg(rest), rest);
    return {rest, b.select(signsDiffer, b.neg(quotient), quotient)};
}

Value popcount(Builder& b, const Values& x) { return countOnes(b, unsignedWord(b, x[0])); }

Value clz(Builder& b, const Values& x) {
    const Value word = unsignedWord(b, x[0]);
    return b.sub(b.convert(b.call("clz", {word}), Scalar::I32),
                 b.i32(widthOf(b, word) - widthOf(b, x[0])));
}

Value ctz(Builder& b, const Values& x) {
    const Value word = unsignedWord(b, x[0]);
    const Value below = b.sub(word, b.like(word, 1));
    const Value zeros = b.bitAnd(b.bitNot(word), below);
    return countOnes(b, unsignedWord(b, b.convert(zeros, b.typeOf(x[0]))));
}

Value rotate(Builder& b, const Values& x) {
    const Value word = unsignedWord(b, x[0]);
    const Value count = unsignedWord(b, x[1]);
    const Value mask = b.like(word, widthOf(b, x[0]) - 1);
    const Value left = b.binary(Op::Shl, word, b.bitAnd(count, mask));
    const Value right = b.binary(Op::Shr, word, b.bitAnd(b.neg(count), mask));
    return b.convert(b.bitOr(left, right), b.typeOf(x[0]));
}

Value mulHi(Builder& b, const Values& x) {
    const Scalar type = b.typeOf(x[0]);
    if (sizeOf(type) < 8) {
        const uint32_t size = std::max(2 * sizeOf(type), 4U);
        const Scalar wide = isSigned(type) ? signedOfSize(size) : unsignedOfSize(size);
        const Value first = b.convert(x[0], wide);
        return b.convert(b.shr(b.mul(first, b.convert(x[1], wide)), bitsOf(type)), type);
    }
    const Value first = unsignedWord(b, x[0]);
    Value high = b.convert(highProduct(b, first, unsignedWord(b, x[1])), type);
    // As an unsigned number, a negative factor is too large by 2^64.
    for (size_t side = 0; side < 2 && isSigned(type); ++side)
        high = b.sub(high, b.bitAnd(b.shr(x[side], 63), x[1 - side]));
    return high;
}

Value border(Builder& b, Op op, Value index, Value length) {
    // Both are symmetric about -1/2, so an unsigned remainder is enough.
    const Value signs = b.shr(index, 31);
    const Value distance = b.convert(b.binary(Op::Xor, index, signs), Scalar::U32);
    Value period = b.convert(length, Scalar::U32);
    if (op == Op::Mirror) period = b.add(period, period);
    // An idle lane may hold any length.
    const Value rest = b.rem(distance, b.max(period, b.like(period, 1)));
    const Value fromEnd = b.sub(b.sub(period, b.like(period, 1)), rest);
    return b.convert(op == Op::Mirror ? b.min(rest, fromEnd)
                                      : b.select(b.lt(index, b.i32(0)), fromEnd, rest),
                     Scalar::I32);
}

} // namespace brook::ir::exact
