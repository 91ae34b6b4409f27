#pragma once

#include "codegen/cpu/llvm/lane_builder.h"

#include "ir/ir.h"

namespace brook::cpu {

/// What an atomic that compares nothing leaves in memory, for scalars or for vectors.
llvm::Value* joined(LaneBuilder& b, ir::Join join, bool isSigned, llvm::Value* old,
                    llvm::Value* given);

/// One lane's part of an atomic instruction on integers. Gives the old value. Memory that no other
/// thread sees needs no lock.
llvm::Value* updateScalar(LaneBuilder& b, llvm::Value* address, ir::Join join, bool isSigned,
                          llvm::ArrayRef<llvm::Value*> values, bool isPrivate);

} // namespace brook::cpu
