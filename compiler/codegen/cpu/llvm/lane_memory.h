// Loads and stores for all lanes, in the cheapest form that their addresses allow.
#pragma once

#include "codegen/cpu/llvm/lane_addresses.h"

namespace brook::cpu {

/// At least one lane of `mask` must be active, unless a load is in bounds.
LlvmValues load(LaneBuilder& b, const Access& access, llvm::Value* mask);
void store(LaneBuilder& b, const Access& access, LlvmValues values, llvm::Value* mask);

} // namespace brook::cpu
