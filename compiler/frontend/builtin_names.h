// The names that every kernel may use, and may also declare for itself.
#pragma once

#include "ir/scalar.h"

#include <map>
#include <string>
#include <vector>

namespace brook::frontend {

struct NumericType {
    ir::Scalar scalar;
    int lanes;
};

const std::map<std::string, NumericType, std::less<>>& builtinTypes();
/// Those of <math.h>, <float.h> and <limits.h>, which brcc does not read.
const std::map<std::string, ir::Constant, std::less<>>& builtinConstants();
std::vector<std::string> builtinFunctionNames();

} // namespace brook::frontend
