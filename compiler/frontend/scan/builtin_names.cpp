#include "frontend/scan/builtin_names.h"

#include "frontend/scan/joining_functions.h"
#include "frontend/scan/types.h"
#include "ir/builtins.h"

#include <cfloat>
#include <cmath>
#include <set>

namespace brook::frontend {

using ir::Constant;
using enum ir::Scalar;

const std::map<std::string, NumericType, std::less<>>& builtinTypes() {
    static const auto types = [] {
        std::map<std::string, NumericType, std::less<>> all{
            {"int8_t", {I8, 1}},     {"uint8_t", {U8, 1}},   {"int16_t", {I16, 1}},
            {"uint16_t", {U16, 1}},  {"int32_t", {I32, 1}},  {"uint32_t", {U32, 1}},
            {"int64_t", {I64, 1}},   {"uint64_t", {U64, 1}}, {"size_t", {U64, 1}},
            {"ptrdiff_t", {I64, 1}}, {"intptr_t", {I64, 1}}, {"uintptr_t", {U64, 1}}};
        for (int index = 0; index < ir::scalarCount; ++index) {
            const auto scalar = static_cast<ir::Scalar>(index);
            for (int components = 1; components <= 4; ++components)
                all.emplace(numericTypeName(scalar, components), NumericType{scalar, components});
        }
        return all;
    }();
    return types;
}

const std::map<std::string, Constant, std::less<>>& builtinConstants() {
#define BROOK_FLOAT(type, name) {#name, Constant::fromDouble(type, name)}
#define BROOK_BOTH(name)                                                                           \
    {#name, Constant::fromDouble(F64, name)}, { #name "f", Constant::fromDouble(F32, name) }
#define BROOK_LIMIT(name) BROOK_FLOAT(F64, DBL_##name), BROOK_FLOAT(F32, FLT_##name)
    static const std::map<std::string, Constant, std::less<>> constants{BROOK_BOTH(M_E),
                                                                        BROOK_BOTH(M_LOG2E),
                                                                        BROOK_BOTH(M_LOG10E),
                                                                        BROOK_BOTH(M_LN2),
                                                                        BROOK_BOTH(M_LN10),
                                                                        BROOK_BOTH(M_PI),
                                                                        BROOK_BOTH(M_PI_2),
                                                                        BROOK_BOTH(M_PI_4),
                                                                        BROOK_BOTH(M_1_PI),
                                                                        BROOK_BOTH(M_2_PI),
                                                                        BROOK_BOTH(M_2_SQRTPI),
                                                                        BROOK_BOTH(M_SQRT2),
                                                                        BROOK_BOTH(M_SQRT1_2),
                                                                        BROOK_LIMIT(MAX),
                                                                        BROOK_LIMIT(MIN),
                                                                        BROOK_LIMIT(EPSILON),
                                                                        BROOK_LIMIT(TRUE_MIN),
                                                                        BROOK_FLOAT(F64, HUGE_VAL),
                                                                        BROOK_FLOAT(F32, HUGE_VALF),
                                                                        BROOK_FLOAT(F32, MAXFLOAT),
                                                                        BROOK_FLOAT(F32, INFINITY),
                                                                        BROOK_FLOAT(F32, NAN)};
#undef BROOK_LIMIT
#undef BROOK_BOTH
#undef BROOK_FLOAT
    return constants;
}

std::vector<std::string> builtinFunctionNames() {
    std::vector<std::string> names{"indexof", "instance", "instanceInGroup", "syncGroup",
                                   "push",    "discard",  "groupNumber",     "printf",
                                   "assert",  "extent",   "sample"};
    for (const JoiningFunction& function : joiningFunctions) names.emplace_back(function.name);
    for (const std::string& name : ir::builtinSpellings()) names.push_back(name);
    return names;
}

bool isBuiltinName(const std::string& name) {
    static const auto functions = [] {
        const std::vector<std::string> names = builtinFunctionNames();
        return std::set(names.begin(), names.end());
    }();
    return functions.contains(name) || builtinTypes().contains(name) ||
           builtinConstants().contains(name);
}

bool isAlgorithmOfStd(const std::string& name) {
    static const std::set<std::string> names{
        "accumulate", "advance",       "apply",       "bind",     "clamp",       "copy",
        "copy_if",    "copy_n",        "count",       "count_if", "distance",    "equal",
        "exchange",   "fill",          "fill_n",      "find",     "for_each",    "gcd",
        "generate",   "inner_product", "invoke",      "iota",     "lcm",         "make_pair",
        "make_tuple", "max",           "max_element", "merge",    "min",         "min_element",
        "minmax",     "mismatch",      "move",        "next",     "partial_sum", "partition",
        "prev",       "reduce",        "remove",      "replace",  "reverse",     "rotate",
        "sample",     "search",        "shuffle",     "sort",     "swap",        "tie",
        "transform",  "unique"};
    return names.contains(name);
}

bool isInStd(const std::string& name) {
    const auto builtin = ir::builtinSpelled(name);
    return (builtin && builtin->isInStd) || name == "printf" ||
           (name.ends_with("_t") && builtinTypes().contains(name));
}

} // namespace brook::frontend
