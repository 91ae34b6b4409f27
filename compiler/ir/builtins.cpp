#include "ir/builtins.h"

#include "ir/builtin_rules.h"
#include "ir/exact_functions.h"
#include "support/text.h"

#include <brook/math.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace brook::ir {
namespace {

using rules::Arguments;
using rules::Results;
using Known = std::span<const Constant>;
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

template <auto Rule> Results withoutResult(Builder& b, Arguments arguments) {
    Results results = perComponent<Rule>(b, arguments);
    results.emplace(results.begin());
    return results;
}

template <typename Float, int Count, typename Compute> Constant computedIn(Known x) {
    std::array<Float, Count> operands{};
    for (int index = 0; index < Count; ++index)
        operands[index] = static_cast<Float>(x[index].asDouble());
    const auto result = std::apply(Compute{}, operands);
    return x[0].type == Scalar::F32 ? Constant::fromDouble(x[0].type, static_cast<float>(result))
                                    : Constant::fromDouble(x[0].type, static_cast<double>(result));
}

template <int Count, typename Compute> Constant computedInOwnType(Known x) {
    return x[0].type == Scalar::F32 ? computedIn<float, Count, Compute>(x)
                                    : computedIn<double, Count, Compute>(x);
}

Constant ones(Known x) { return Constant::fromInteger(x[0].type, std::popcount(x[0].bits)); }
Constant leadingZeros(Known x) {
    return Constant::fromInteger(x[0].type, std::countl_zero(x[0].bits) - 64 + bitsOf(x[0].type));
}

constexpr Builtin inStd(Builtin row) {
    row.isInStd = true;
    return row;
}

constexpr Builtin withWholeResults(Builtin row) {
    row.hasWholeResults = true;
    return row;
}

constexpr Builtin ofC(std::string_view name, int inputCount, Builtin::Expand expand,
                      int outputCount = 0) {
    return inStd({.name = name,
                  .inputCount = inputCount,
                  .expand = expand,
                  .outputCount = outputCount,
                  .hasFloatSpelling = true});
}

template <int Count, typename Compute>
constexpr Builtin callOf(std::string_view name, Compute /*tag*/) {
    Builtin row = ofC(name, Count, nullptr);
    row.evaluate = computedInOwnType<Count, Compute>;
    return row;
}

// A host compiler rounds these correctly in a constant. The C library's double versions do not.
template <int Count, typename ComputeAsHost>
constexpr Builtin withHostValue(Builtin row, ComputeAsHost /*tag*/) {
    row.evaluateAsHost = computedIn<long double, Count, ComputeAsHost>;
    return row;
}

template <Scalar Type> constexpr Builtin bitsAs(std::string_view name) {
    return {.name = name,
            .operands = AnyBits,
            .expand = perComponent<rules::reinterpreted<Type>>,
            .bitsResult = Type};
}

#define BROOK_OVERLOADS(function) [](auto... x) { return function(x...); }
#define BROOK_EXACT(name, count) callOf<count>(#name, BROOK_OVERLOADS(std::name))
#define BROOK_FORMULA(name, count)                                                                 \
    withHostValue<count>(callOf<count>(#name, BROOK_OVERLOADS(math::name)),                        \
                         BROOK_OVERLOADS(std::name))

constexpr std::array table{
    // Every device has these, and they are exact.
    BROOK_EXACT(ceil, 1),
    BROOK_EXACT(fabs, 1),
    BROOK_EXACT(floor, 1),
    BROOK_EXACT(fma, 3),
    BROOK_EXACT(fmod, 2),
    BROOK_EXACT(rint, 1),
    BROOK_EXACT(round, 1),
    BROOK_EXACT(sqrt, 1),
    BROOK_EXACT(trunc, 1),

    BROOK_FORMULA(acos, 1),
    BROOK_FORMULA(acosh, 1),
    BROOK_FORMULA(asin, 1),
    BROOK_FORMULA(asinh, 1),
    BROOK_FORMULA(atan, 1),
    BROOK_FORMULA(atan2, 2),
    BROOK_FORMULA(atanh, 1),
    BROOK_FORMULA(cbrt, 1),
    BROOK_FORMULA(cos, 1),
    BROOK_FORMULA(cosh, 1),
    BROOK_FORMULA(erf, 1),
    BROOK_FORMULA(erfc, 1),
    BROOK_FORMULA(exp, 1),
    withWholeResults(BROOK_FORMULA(exp2, 1)),
    BROOK_FORMULA(expm1, 1),
    BROOK_FORMULA(hypot, 2),
    BROOK_FORMULA(lgamma, 1),
    BROOK_FORMULA(log, 1),
    withWholeResults(BROOK_FORMULA(log10, 1)),
    BROOK_FORMULA(log1p, 1),
    withWholeResults(BROOK_FORMULA(log2, 1)),
    withWholeResults(BROOK_FORMULA(pow, 2)),
    BROOK_FORMULA(sin, 1),
    BROOK_FORMULA(sinh, 1),
    BROOK_FORMULA(tan, 1),
    BROOK_FORMULA(tanh, 1),
    BROOK_FORMULA(tgamma, 1),

    // The rest of <math.h>.
    ofC("copysign", 2, perComponent<rules::signCopied>),
    ofC("fdim", 2, perComponent<rules::positiveDifference>),
    ofC("fmax", 2, perComponent<rules::maximum>),
    ofC("fmin", 2, perComponent<rules::minimum>),
    ofC("frexp", 1, perComponent<rules::mantissaAndExponent>, 1),
    ofC("ilogb", 1, perComponent<exact::ilogb>),
    ofC("ldexp", 2, perComponent<rules::scale>),
    ofC("llrint", 1, perComponent<rules::nearestLong>),
    ofC("llround", 1, perComponent<rules::roundedLong>),
    ofC("logb", 1, perComponent<exact::logb>),
    ofC("lrint", 1, perComponent<rules::nearestLong>),
    ofC("lround", 1, perComponent<rules::roundedLong>),
    ofC("modf", 1, perComponent<rules::fractionAndWhole>, 1),
    ofC("nearbyint", 1, perComponent<rules::nearestWhole>),
    ofC("nextafter", 2, perComponent<exact::nextafter>),
    ofC("remainder", 2, perComponent<rules::nearestRest>),
    ofC("remquo", 2, perComponent<exact::remquo>, 1),
    ofC("scalbln", 2, perComponent<rules::scale>),
    ofC("scalbn", 2, perComponent<rules::scale>),
    Builtin{.name = "sincos",
            .expand = withoutResult<rules::sineAndCosine>,
            .outputCount = 2,
            .hasFloatSpelling = true},
    inStd({"fpclassify", 1, Floats, perComponent<exact::fpclassify>}),
    inStd({"isfinite", 1, Floats, perComponent<rules::isFinite>}),
    inStd({"isgreater", 2, Floats, perComponent<rules::reversed<Op::Lt>>}),
    inStd({"isgreaterequal", 2, Floats, perComponent<rules::reversed<Op::Le>>}),
    inStd({"isinf", 1, Floats, perComponent<rules::isInfinite>}),
    inStd({"isless", 2, Floats, perComponent<rules::inOrder<Op::Lt>>}),
    inStd({"islessequal", 2, Floats, perComponent<rules::inOrder<Op::Le>>}),
    inStd({"islessgreater", 2, Floats, perComponent<rules::isLessOrGreater>}),
    inStd({"isnan", 1, Floats, perComponent<rules::isNan>}),
    inStd({"isnormal", 1, Floats, perComponent<rules::isNormal>}),
    inStd({"isunordered", 2, Floats, perComponent<rules::isUnordered>}),
    inStd({"signbit", 1, Floats, perComponent<exact::signbit>}),

    // Bits. The `call` of clz and of popcount takes and gives a u32 or a u64.
    bitsAs<Scalar::I8>("as_char"),
    bitsAs<Scalar::F64>("as_double"),
    bitsAs<Scalar::F32>("as_float"),
    bitsAs<Scalar::I32>("as_int"),
    bitsAs<Scalar::I64>("as_long"),
    bitsAs<Scalar::I16>("as_short"),
    bitsAs<Scalar::U8>("as_uchar"),
    bitsAs<Scalar::U32>("as_uint"),
    bitsAs<Scalar::U64>("as_ulong"),
    bitsAs<Scalar::U16>("as_ushort"),
    Builtin{"clz", 1, OwnBits, perComponent<exact::clz>, leadingZeros},
    Builtin{"ctz", 1, OwnBits, perComponent<exact::ctz>},
    Builtin{"mul_hi", 2, Integers, perComponent<exact::mulHi>},
    inStd({"popcount", 1, OwnBits, perComponent<exact::popcount>, ones}),
    Builtin{"rotate", 2, OwnBits, perComponent<exact::rotate>},

    Builtin{"mirror", 2, Ints, perComponent<rules::bordered<Op::Mirror>>},
    Builtin{"wrap", 2, Ints, perComponent<rules::bordered<Op::Wrap>>},

    inStd({"abs", 1, Numbers, perComponent<rules::absolute>}),
    Builtin{"all", 1, Truths, rules::all},
    Builtin{"any", 1, Truths, rules::any},
    inStd({"clamp", 3, Numbers, perComponent<rules::clamp>}),
    Builtin{.name = "cross",
            .inputCount = 2,
            .operands = Numbers,
            .expand = rules::cross,
            .requiredComponents = 3},
    Builtin{"degrees", 1, Floats, perComponent<rules::degrees>},
    Builtin{"distance", 2, Floats, rules::distance},
    Builtin{"dot", 2, Numbers, rules::dot},
    Builtin{"frac", 1, Floats, perComponent<rules::fraction>},
    Builtin{"frc", 1, Floats, perComponent<rules::fraction>},
    Builtin{"len", 1, Floats, rules::length},
    Builtin{"length", 1, Floats, rules::length},
    Builtin{"lerp", 3, Floats, perComponent<rules::lerp>},
    inStd({"max", 2, Numbers, perComponent<rules::maximum>}),
    inStd({"min", 2, Numbers, perComponent<rules::minimum>}),
    Builtin{"normalize", 1, Floats, rules::normalize},
    Builtin{.name = "philox",
            .inputCount = 2,
            .operands = Words,
            .expand = rules::philox,
            .requiredComponents = 4,
            .componentsOfLast = 2},
    Builtin{"radians", 1, Floats, perComponent<rules::radians>},
    Builtin{"rsqrt", 1, Floats, perComponent<rules::rsqrt>},
    Builtin{"saturate", 1, Floats, perComponent<rules::saturate>},
    Builtin{"sign", 1, Numbers, perComponent<rules::sign>},
    Builtin{"smoothstep", 3, Floats, perComponent<rules::smoothstep>},
    Builtin{"step", 2, Floats, perComponent<rules::step>},
};

#undef BROOK_FORMULA
#undef BROOK_EXACT
#undef BROOK_OVERLOADS

} // namespace

std::span<const Builtin> builtins() { return table; }

int builtinIndex(std::string_view name) {
    const auto* found = std::ranges::find(table, name, &Builtin::name);
    return found == table.end() ? -1 : static_cast<int>(found - table.begin());
}

std::vector<std::string> builtinSpellings() {
    std::vector<std::string> names;
    for (const Builtin& row : table) {
        names.emplace_back(row.name);
        if (row.hasFloatSpelling) names.push_back(concat(row.name, 'f'));
    }
    return names;
}

std::optional<Builtin> builtinSpelled(std::string_view name) {
    if (const int index = builtinIndex(name); index >= 0) return table[index];
    const int index = name.ends_with('f') ? builtinIndex(name.substr(0, name.size() - 1)) : -1;
    if (index < 0 || !table[index].hasFloatSpelling) return std::nullopt;
    Builtin row = table[index];
    row.operands = Singles;
    return row;
}

std::vector<Values> expandBuiltin(Builder& builder, const Builtin& builtin, Arguments arguments) {
    if (builtin.expand) return builtin.expand(builder, arguments);
    Values components;
    for (size_t component = 0; component < arguments[0].size(); ++component)
        components.push_back(builder.call(builtin.name, componentOf(arguments, component)));
    return {components};
}

} // namespace brook::ir
