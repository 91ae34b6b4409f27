// Atomic instructions, which take no lock on memory that one thread has to itself.
#pragma once

#include "codegen/cpu/llvm/lane_addresses.h"

namespace brook::cpu {

struct Atomic {
    ir::Join join = ir::Join::None;
    ir::Scalar type = ir::Scalar::I32;
    bool isResultUsed = true;
};

/// Updates lane after lane. Gives the old values, or null if they are not used. Scalar code has no
/// mask.
llvm::Value* update(LaneBuilder& b, const Access& access, const Atomic& atomic, LlvmValues values,
                    llvm::Value* mask);

} // namespace brook::cpu
