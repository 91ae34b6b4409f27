// The IR's text form, which docs/architecture.md describes. Printing and parsing lose no code.
#pragma once

#include "ir/ir.h"

#include <array>

namespace brook::ir {

std::string toText(const Kernel& kernel);
std::string toText(const Function& function);
/// The shortest digits that give the same float back; the value must be finite.
std::string floatDigits(Constant value);

/// Both throw InternalError, naming the line.
Kernel parseKernel(std::string_view text);
Function parseFunction(std::string_view text);

inline constexpr std::array<std::string_view, 6> parameterKindNames{
    "constant", "input", "output", "gather", "scatter", "result"};
inline constexpr std::array<std::string_view, 9> roleNames{
    "plain", "iterator", "packed", "deferred", "state", "shape", "cursor", "kept", "log"};
inline constexpr std::array<std::string_view, 10> joinNames{
    "none", "add", "mul", "min", "max", "and", "or", "xor", "replace", "replace_if_equal"};
inline constexpr std::array<std::string_view, 3> storageNames{"private", "shared", "table"};
/// What precedes the number of an instruction's target, by TargetKind.
inline constexpr std::string_view targetSigils = "  $^@&";

} // namespace brook::ir
