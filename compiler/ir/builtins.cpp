#include "ir/builtins.h"

#include "ir/builder.h"
#include "ir/float_bits.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace brook::ir {
namespace {

using Arguments = std::span<const Values>;
using Results = std::vector<Values>;
using enum Builtin::Operands;

Values componentOf(Arguments arguments, size_t component) {
    Values operands;
    for (const Values& argument : arguments) operands.push_back(argument[component]);
    return operands;
}

/// Applies a rule for scalars, which gives one value or several, to each component.
template <auto Rule> Results perComponent(Builder& b, Arguments arguments) {
    Results results;
    for (size_t component = 0; component < arguments[0].size(); ++component) {
        const Values values{Rule(b, componentOf(arguments, component))};
        results.resize(values.size());
        for (size_t index = 0; index < values.size(); ++index)
            results[index].push_back(values[index]);
    }
    return results;
}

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

Value absolute(Builder& b, const Values& x) {
    if (isFloat(b.typeOf(x[0]))) return b.call("fabs", x);
    return isSigned(b.typeOf(x[0])) ? b.max(x[0], b.neg(x[0])) : x[0];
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

template <double (*Function)(double)> double unary(double x, double /*unused*/) {
    return Function(x);
}

// A host compiler rounds these correctly in a constant. The C library's double versions do not.
template <long double (*Function)(long double)> double precisely(double x, double /*unused*/) {
    return static_cast<double>(Function(x));
}
template <long double (*Function)(long double, long double)>
double preciselyOfTwo(double x, double y) {
    return static_cast<double>(Function(x, y));
}

/// Computes pow exactly, by squaring, if both operands are whole and the power fits 64 bits.
Value exactPower(Builder& b, const Values& x, Value otherwise) {
    constexpr int exponentBits = 6;
    const Scalar type = b.typeOf(x[0]);
    const Value exponent = b.bitAnd(b.convert(x[1], Scalar::I32), b.i32((1 << exponentBits) - 1));
    Value power = b.like(x[0], 1);
    Value square = x[0];
    for (int bit = 0; bit < exponentBits; ++bit) {
        const Value isSet = b.convert(b.bitAnd(exponent, b.i32(1 << bit)), Scalar::Bool);
        power = b.select(isSet, b.mul(power, square), power);
        square = b.mul(square, square);
    }
    const Value hasWholeBase = b.eq(b.call("trunc", {x[0]}), x[0]);
    const Value areWhole = b.bitAnd(hasWholeBase, b.eq(b.convert(exponent, type), x[1]));
    const Value fits = b.le(b.call("fabs", {power}), b.floating(type, 0x1p64));
    return b.select(b.bitAnd(areWhole, fits), power, otherwise);
}

Value exactPowerOfTwo(Builder& b, const Values& x, Value otherwise) {
    return exactPower(b, {b.like(x[0], 2), x[0]}, otherwise);
}

template <int Base> Value exactLogarithm(Builder& b, const Values& x, Value otherwise) {
    const Value nearest = b.call("round", {otherwise});
    const Value none = b.floating(b.typeOf(x[0]), std::numeric_limits<double>::quiet_NaN());
    const Value power = exactPower(b, {b.like(x[0], Base), nearest}, none);
    return b.select(b.eq(power, x[0]), nearest, otherwise);
}

using Evaluate = double (*)(double, double);

constexpr Builtin exact(std::string_view name, int inputCount, Evaluate evaluate) {
    return {.name = name, .inputCount = inputCount, .evaluate = evaluate, .isExact = true};
}

constexpr Builtin transcendental(std::string_view name, int inputCount, Evaluate evaluate,
                                 decltype(Builtin::makeExact) makeExact = nullptr) {
    return {.name = name, .inputCount = inputCount, .evaluate = evaluate, .makeExact = makeExact};
}

constexpr std::array table{
    exact("ceil", 1, unary<std::ceil>),
    exact("fabs", 1, unary<std::fabs>),
    exact("floor", 1, unary<std::floor>),
    exact("fma", 3, nullptr),
    exact("fmod", 2, std::fmod),
    exact("round", 1, unary<std::round>),
    exact("sqrt", 1, unary<std::sqrt>),
    exact("trunc", 1, unary<std::trunc>),
    transcendental("acos", 1, precisely<std::acos>),
    transcendental("asin", 1, precisely<std::asin>),
    transcendental("atan", 1, precisely<std::atan>),
    transcendental("atan2", 2, preciselyOfTwo<std::atan2>),
    transcendental("cos", 1, precisely<std::cos>),
    transcendental("cosh", 1, precisely<std::cosh>),
    transcendental("exp", 1, precisely<std::exp>),
    transcendental("exp2", 1, precisely<std::exp2>, exactPowerOfTwo),
    transcendental("log", 1, precisely<std::log>),
    transcendental("log10", 1, precisely<std::log10>, exactLogarithm<10>),
    transcendental("log2", 1, precisely<std::log2>, exactLogarithm<2>),
    transcendental("pow", 2, preciselyOfTwo<std::pow>, exactPower),
    transcendental("sin", 1, precisely<std::sin>),
    transcendental("sinh", 1, precisely<std::sinh>),
    transcendental("tan", 1, precisely<std::tan>),
    transcendental("tanh", 1, precisely<std::tanh>),
    Builtin{"abs", 1, Numbers, perComponent<absolute>},
    Builtin{"all", 1, Truths, all},
    Builtin{"any", 1, Truths, any},
    Builtin{"clamp", 3, Numbers, perComponent<clamp>},
    Builtin{.name = "cross",
            .inputCount = 2,
            .operands = Numbers,
            .expand = cross,
            .requiredComponents = 3},
    Builtin{"degrees", 1, Floats, perComponent<degrees>},
    Builtin{"distance", 2, Floats, distance},
    Builtin{"dot", 2, Numbers, dot},
    Builtin{"fmax", 2, Floats, perComponent<maximum>},
    Builtin{"fmin", 2, Floats, perComponent<minimum>},
    Builtin{"frac", 1, Floats, perComponent<fraction>},
    Builtin{"frc", 1, Floats, perComponent<fraction>},
    Builtin{.name = "frexp", .expand = perComponent<mantissaAndExponent>, .outputCount = 1},
    Builtin{"isfinite", 1, Floats, perComponent<isFinite>},
    Builtin{"isinf", 1, Floats, perComponent<isInfinite>},
    Builtin{"isnan", 1, Floats, perComponent<isNan>},
    Builtin{"ldexp", 2, Floats, perComponent<scale>},
    Builtin{"len", 1, Floats, length},
    Builtin{"length", 1, Floats, length},
    Builtin{"lerp", 3, Floats, perComponent<lerp>},
    Builtin{"max", 2, Numbers, perComponent<maximum>},
    Builtin{"min", 2, Numbers, perComponent<minimum>},
    Builtin{.name = "modf", .expand = perComponent<fractionAndWhole>, .outputCount = 1},
    Builtin{"normalize", 1, Floats, normalize},
    Builtin{.name = "philox",
            .inputCount = 2,
            .operands = Words,
            .expand = philox,
            .requiredComponents = 4,
            .componentsOfLast = 2},
    Builtin{"radians", 1, Floats, perComponent<radians>},
    Builtin{"rsqrt", 1, Floats, perComponent<rsqrt>},
    Builtin{"saturate", 1, Floats, perComponent<saturate>},
    Builtin{"sign", 1, Numbers, perComponent<sign>},
    Builtin{"smoothstep", 3, Floats, perComponent<smoothstep>},
    Builtin{"step", 2, Floats, perComponent<step>},
};

} // namespace

std::span<const Builtin> builtins() { return table; }

int builtinIndex(std::string_view name) {
    const auto* found = std::ranges::find(table, name, &Builtin::name);
    return found == table.end() ? -1 : static_cast<int>(found - table.begin());
}

std::vector<Values> expandBuiltin(Builder& builder, const Builtin& builtin, Arguments arguments,
                                  bool makesExact) {
    if (builtin.expand) return builtin.expand(builder, arguments);
    Values components;
    for (size_t component = 0; component < arguments[0].size(); ++component) {
        const Values operands = componentOf(arguments, component);
        Value& result = components.emplace_back(builder.call(builtin.name, operands));
        if (makesExact && builtin.makeExact && !builder.constantOf(result))
            result = builtin.makeExact(builder, operands, result);
    }
    return {components};
}

} // namespace brook::ir
