// Fused multiply-add of vectors for processors that lack it, after Boldo and Melquiond (2008).
#pragma once

#include "codegen/cpu/llvm/lane_builder.h"

namespace brook::cpu {

/// `byLibrary` computes the lanes of a mask. It is needed for doubles near the ends of their range.
llvm::Value* emulateFma(LaneBuilder& b, const LlvmValues& operands,
                        const std::function<llvm::Value*(llvm::Value* mask)>& byLibrary);

} // namespace brook::cpu
