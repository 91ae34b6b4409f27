#pragma once

#include "codegen/cpu/llvm/lane_builder.h"
#include "ir/ir.h"

namespace brook::cpu {

/// Translates an arithmetic instruction or a call, whose edge cases have been defined. The result
/// is a vector if any operand is. Only the lanes of `mask` need be right.
llvm::Value* translateArithmetic(LaneBuilder& b, const ir::Function& function,
                                 const ir::Instruction& instruction, LlvmValues operands,
                                 llvm::Value* mask);

} // namespace brook::cpu
