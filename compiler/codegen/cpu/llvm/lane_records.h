// Moves a run of scalars for each lane in wide accesses, and transposes them in registers. That is
// several times as fast as a gather or a scatter for each scalar.
#pragma once

#include "codegen/cpu/llvm/lane_builder.h"

namespace brook::cpu {

/// Gives a vector for each of the `count` scalars. There is an address for each lane.
LlvmValues loadRecords(LaneBuilder& b, const LlvmValues& addresses, llvm::Type* scalar, int count);
void storeRecords(LaneBuilder& b, const LlvmValues& addresses, const LlvmValues& fields);

/// Lane n gets scalar 3n, as of one colour of an image. It reads nothing past the last lane's.
/// The lanes must fill a multiple of 32 bytes.
llvm::Value* loadEveryThird(LaneBuilder& b, llvm::Value* first, llvm::Type* scalar);

} // namespace brook::cpu
