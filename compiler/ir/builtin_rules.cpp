#include "ir/builtin_rules.h"

#include "ir/exact_functions.h"
#include "ir/float_bits.h"

#include <cmath>
#include <numbers>

namespace brook::ir::rules {
namespace {

Value foldComponents(Builder& b, Op op, const Values& components) {
    Value total = components[0];
    for (size_t component = 1; component < components.size(); ++component)
        total = b.binary(op, total, components[component]);
    return total;
}

Values zip(Builder& b, Op op, const Values& left, const Values& right) {
    Values components;
    for (size_t component = 0; component < left.size(); ++component)
        components.push_back(b.binary(op, left[component], right[component]));
    return components;
}

Value dotOf(Builder& b, const Values& left, const Values& right) {
    return foldComponents(b, Op::Add, zip(b, Op::Mul, left, right));
}

Value lengthOf(Builder& b, const Values& components) {
    return b.call("sqrt", {dotOf(b, components, components)});
}

Value infinityLike(Builder& b, Value x) { return b.constant(Constant::highest(b.typeOf(x))); }

} // namespace

Value absolute(Builder& b, const Values& x) {
    if (isFloat(b.typeOf(x[0]))) return b.call("fabs", x);
    if (!isSigned(b.typeOf(x[0]))) return x[0];
    // Devices' compilers know this form, and make one instruction of it.
    return b.select(b.lt(x[0], b.like(x[0], 0)), b.neg(x[0]), x[0]);
}

Value sign(Builder& b, const Values& x) {
    const Value zero = b.like(x[0], 0);
    const Value unlessPositive = b.select(b.lt(x[0], zero), b.like(zero, -1), zero);
    return b.select(b.lt(zero, x[0]), b.like(zero, 1), unlessPositive);
}

Value minimum(Builder& b, const Values& x) { return b.min(x[0], x[1]); }
Value maximum(Builder& b, const Values& x) { return b.max(x[0], x[1]); }
Value clamp(Builder& b, const Values& x) { return b.clamp(x[0], x[1], x[2]); }
Value saturate(Builder& b, const Values& x) {
    return b.clamp(x[0], b.like(x[0], 0), b.like(x[0], 1));
}
Value fraction(Builder& b, const Values& x) { return b.sub(x[0], b.call("floor", x)); }
Value rsqrt(Builder& b, const Values& x) { return b.div(b.like(x[0], 1), b.call("sqrt", x)); }
Value step(Builder& b, const Values& x) { return b.convert(b.le(x[0], x[1]), b.typeOf(x[0])); }
Value lerp(Builder& b, const Values& x) { return b.add(x[0], b.mul(x[2], b.sub(x[1], x[0]))); }
Value isNan(Builder& b, const Values& x) { return b.ne(x[0], x[0]); }
Value isInfinite(Builder& b, const Values& x) {
    return b.eq(b.call("fabs", x), infinityLike(b, x[0]));
}
Value isFinite(Builder& b, const Values& x) {
    return b.lt(b.call("fabs", x), infinityLike(b, x[0]));
}
Value degrees(Builder& b, const Values& x) {
    return b.mul(x[0], b.floating(b.typeOf(x[0]), 180 / std::numbers::pi));
}
Value radians(Builder& b, const Values& x) {
    return b.mul(x[0], b.floating(b.typeOf(x[0]), std::numbers::pi / 180));
}

Value smoothstep(Builder& b, const Values& x) {
    const Value distance = b.sub(x[2], x[0]);
    const Value t = saturate(b, {b.div(distance, b.sub(x[1], x[0]))});
    const Value square = b.mul(t, t);
    return b.mul(square, b.sub(b.like(t, 3), b.mul(b.like(t, 2), t)));
}

Value scale(Builder& b, const Values& x) {
    return scaleByPowerOfTwo(b, x[0], b.convert(x[1], Scalar::I32));
}

Values mantissaAndExponent(Builder& b, const Values& x) { return splitExponent(b, x[0]); }

Values fractionAndWhole(Builder& b, const Values& x) {
    const Value whole = b.call("trunc", x);
    const Value difference = b.sub(x[0], whole);
    const Value rest = b.select(isInfinite(b, x), b.like(whole, 0), difference);
    return {copySign(b, rest, x[0]), whole};
}

Value signCopied(Builder& b, const Values& x) { return copySign(b, x[0], x[1]); }
Value positiveDifference(Builder& b, const Values& x) {
    const Value difference = b.sub(x[0], x[1]);
    return b.select(b.le(x[0], x[1]), b.like(difference, 0), difference);
}
Value nearestWhole(Builder& b, const Values& x) { return b.call("rint", x); }
Value nearestLong(Builder& b, const Values& x) { return b.convert(b.call("rint", x), Scalar::I64); }
Value roundedLong(Builder& b, const Values& x) {
    return b.convert(b.call("round", x), Scalar::I64);
}
Value nearestRest(Builder& b, const Values& x) { return exact::remquo(b, x)[0]; }
Value isNormal(Builder& b, const Values& x) {
    return b.eq(exact::fpclassify(b, x), b.i32(FP_NORMAL));
}
Value isUnordered(Builder& b, const Values& x) {
    const Value first = isNan(b, {x[0]});
    return b.bitOr(first, isNan(b, {x[1]}));
}
Value isLessOrGreater(Builder& b, const Values& x) {
    const Value isLess = b.lt(x[0], x[1]);
    return b.bitOr(isLess, b.lt(x[1], x[0]));
}
Values sineAndCosine(Builder& b, const Values& x) { return {b.call("sin", x), b.call("cos", x)}; }

Results any(Builder& b, Arguments x) { return {{foldComponents(b, Op::Or, x[0])}}; }
Results all(Builder& b, Arguments x) { return {{foldComponents(b, Op::And, x[0])}}; }
Results dot(Builder& b, Arguments x) { return {{dotOf(b, x[0], x[1])}}; }
Results length(Builder& b, Arguments x) { return {{lengthOf(b, x[0])}}; }
Results distance(Builder& b, Arguments x) { return {{lengthOf(b, zip(b, Op::Sub, x[0], x[1]))}}; }
Results normalize(Builder& b, Arguments x) {
    return {zip(b, Op::Div, x[0], Values(x[0].size(), lengthOf(b, x[0])))};
}

Results cross(Builder& b, Arguments x) {
    const auto yzx = [](const Values& v) { return Values{v[1], v[2], v[0]}; };
    const auto zxy = [](const Values& v) { return Values{v[2], v[0], v[1]}; };
    const Values first = zip(b, Op::Mul, yzx(x[0]), zxy(x[1]));
    return {zip(b, Op::Sub, first, zip(b, Op::Mul, zxy(x[0]), yzx(x[1])))};
}

/// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011).
Results philox(Builder& b, Arguments x) {
    const auto halvesOfProduct = [&](Value word, int64_t factor) {
        const Value product = b.mul(b.convert(word, Scalar::U64), b.constant(Scalar::U64, factor));
        return std::pair(b.convert(b.shr(product, 32), Scalar::U32),
                         b.convert(product, Scalar::U32));
    };
    Values words = x[0];
    for (int64_t round = 0; round < 10; ++round) {
        const auto mixed = [&](Value high, Value other, Value key, int64_t keyStep) {
            const Value both = b.binary(Op::Xor, high, other);
            return b.binary(Op::Xor, both, b.add(key, b.like(key, round * keyStep)));
        };
        const auto [firstHigh, firstLow] = halvesOfProduct(words[0], 0xD2511F53);
        const auto [secondHigh, secondLow] = halvesOfProduct(words[2], 0xCD9E8D57);
        words = {mixed(secondHigh, words[1], x[1][0], 0x9E3779B9), secondLow,
                 mixed(firstHigh, words[3], x[1][1], 0xBB67AE85), firstLow};
    }
    return {words};
}

} // namespace brook::ir::rules
