// The transcendental functions, from their formulas.
#pragma once

#include "codegen/cpu/llvm/lane_builder.h"
#include "ir/formula.h"

namespace brook::cpu {

/// The operands are all scalars or all vectors.
llvm::Value* callFormula(LaneBuilder& b, const ir::Formula& formula, LlvmValues operands,
                         llvm::Value* mask);

} // namespace brook::cpu
