// Exponentials and logarithms of floats, written out in place. A call to a library would first
// spill every vector register, and could not overlap with the code around it.
#pragma once

#include "codegen/cpu/llvm/lane_builder.h"

#include <string_view>

namespace brook::cpu {

/// Null if the function with this name is not one of them, or `x` is not of floats.
llvm::Value* inlineExponential(LaneBuilder& b, std::string_view name, llvm::Value* x);

} // namespace brook::cpu
