#pragma once

#include "codegen/cpu/llvm/lane_builder.h"

#include "ir/ir.h"

namespace brook::cpu {

/// One lane's part of an atomic instruction on integers. Gives the old value. Memory that no other
/// thread sees needs no lock.
llvm::Value* updateScalar(LaneBuilder& b, llvm::Value* address, ir::Join join, bool isSigned,
                          llvm::ArrayRef<llvm::Value*> values, bool isPrivate);

} // namespace brook::cpu
