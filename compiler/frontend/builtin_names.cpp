#include "frontend/builtin_names.h"

#include "frontend/joining_functions.h"
#include "frontend/types.h"
#include "ir/builtins.h"

#include <cfloat>
#include <cmath>

namespace brook::frontend {

using ir::Constant;
using enum ir::Scalar;

const std::map<std::string, NumericType, std::less<>>& builtinTypes() {
    static const auto types = [] {
        std::map<std::string, NumericType, std::less<>> all{
            {"int8_t", {I8, 1}},    {"uint8_t", {U8, 1}},   {"int16_t", {I16, 1}},
            {"uint16_t", {U16, 1}}, {"int32_t", {I32, 1}},  {"uint32_t", {U32, 1}},
            {"int64_t", {I64, 1}},  {"uint64_t", {U64, 1}}, {"size_t", {U64, 1}}};
        for (int index = 0; index < ir::scalarCount; ++index) {
            const auto scalar = static_cast<ir::Scalar>(index);
            for (int lanes = 1; lanes <= 4; ++lanes)
                all.emplace(numericTypeName(scalar, lanes), NumericType{scalar, lanes});
        }
        return all;
    }();
    return types;
}

const std::map<std::string, Constant, std::less<>>& builtinConstants() {
#define BROOK_FLOAT(type, name) {#name, Constant::fromDouble(type, name)}
    static const std::map<std::string, Constant, std::less<>> constants{
        BROOK_FLOAT(F64, M_E),
        BROOK_FLOAT(F64, M_LOG2E),
        BROOK_FLOAT(F64, M_LOG10E),
        BROOK_FLOAT(F64, M_LN2),
        BROOK_FLOAT(F64, M_LN10),
        BROOK_FLOAT(F64, M_PI),
        BROOK_FLOAT(F64, M_PI_2),
        BROOK_FLOAT(F64, M_PI_4),
        BROOK_FLOAT(F64, M_1_PI),
        BROOK_FLOAT(F64, M_2_PI),
        BROOK_FLOAT(F64, M_2_SQRTPI),
        BROOK_FLOAT(F64, M_SQRT2),
        BROOK_FLOAT(F64, M_SQRT1_2),
        BROOK_FLOAT(F64, DBL_MAX),
        BROOK_FLOAT(F64, DBL_MIN),
        BROOK_FLOAT(F64, DBL_EPSILON),
        BROOK_FLOAT(F32, FLT_MAX),
        BROOK_FLOAT(F32, FLT_MIN),
        BROOK_FLOAT(F32, FLT_EPSILON),
        BROOK_FLOAT(F32, INFINITY),
        BROOK_FLOAT(F32, NAN),
        {"INT_MAX", Constant::highest(I32)},
        {"INT_MIN", Constant::lowest(I32)},
        {"UINT_MAX", Constant::highest(U32)},
        {"LONG_MAX", Constant::highest(I64)},
        {"LONG_MIN", Constant::lowest(I64)},
        {"ULONG_MAX", Constant::highest(U64)}};
#undef BROOK_FLOAT
    return constants;
}

std::vector<std::string> builtinFunctionNames() {
    std::vector<std::string> names{"indexof", "instance",    "instanceInGroup", "syncGroup", "push",
                                   "discard", "groupNumber", "printf",          "assert"};
    for (const JoiningFunction& function : joiningFunctions) names.emplace_back(function.name);
    for (const ir::Builtin& builtin : ir::builtins()) names.emplace_back(builtin.name);
    return names;
}

} // namespace brook::frontend
