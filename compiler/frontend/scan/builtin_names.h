// The names that every kernel may use, and may also declare for itself.
#pragma once

#include "ir/scalar.h"

#include <map>
#include <string>
#include <vector>

namespace brook::frontend {

struct NumericType {
    ir::Scalar scalar;
    int components;
};

const std::map<std::string, NumericType, std::less<>>& builtinTypes();
/// The floating constants of <math.h> and <float.h>.
const std::map<std::string, ir::Constant, std::less<>>& builtinConstants();
std::vector<std::string> builtinFunctionNames();

bool isBuiltinName(const std::string& name);
/// Whether it is a built-in type or function that `std::` has too, with the same meaning.
bool isInStd(const std::string& name);
/// Whether `std::` has a function template of this name, which takes arguments of any type.
bool isAlgorithmOfStd(const std::string& name);

} // namespace brook::frontend
