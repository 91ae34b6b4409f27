// Where CUDA C, OpenCL C and C++ are spelled differently. The rest is left to their preludes.
#pragma once

#include "codegen/emit/c_printer.h"

namespace brook::emit {

struct Dialect {
    std::string_view globalSpace;
    std::string_view sharedSpace;
    std::string_view sharedPointerSpace;
    std::string_view tableSpace;
    std::string_view restrictKeyword;
    std::string_view floatFunctionSuffix;
    /// The prelude has its own version of this built-in function, with the type in its name.
    std::string_view replacedBuiltin;
    /// What declares a formula that should be inlined, and one that need not be.
    std::string_view shortFunction;
    std::string_view longFunction;
    std::array<std::string_view, 3> lane;
    std::array<std::string_view, 3> group;
    std::string_view barrier;
};

const Dialect& dialectOf(Language language);

} // namespace brook::emit
