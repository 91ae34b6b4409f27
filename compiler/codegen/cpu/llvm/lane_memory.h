// Loads and stores for all lanes, in the cheapest form that their addresses allow.
#pragma once

#include "codegen/cpu/llvm/lane_progression.h"

namespace brook::cpu {

/// `count` scalars at byte `(row + x) * stride + offset` from `base`.
struct Access {
    llvm::Value* base = nullptr;
    llvm::Value* row = nullptr;
    Operand x;
    llvm::Type* scalar = nullptr;
    int stride = 0;
    int offset = 0;
    int count = 1;
    bool isInBounds = false; ///< The address is valid even in idle lanes.
    bool isReadOnly = false; ///< Nothing changes it during the launch.
    /// No other thread sees this memory, and a progression may run `paddingOf` scalars past its
    /// end.
    bool isPadded = false;
    llvm::Value* isExclusive = nullptr;    ///< An i1: no other thread sees it during this launch.
    llvm::Value* prefetchBytes = nullptr;  ///< How far ahead, if at all.
    llvm::Value* bypassesCaches = nullptr; ///< An i1, if wide stores ever do.
};

inline int paddingOf(int lanes) { return 2 * lanes; }

/// At least one lane of `mask` must be active.
LlvmValues load(LaneBuilder& b, const Access& access, llvm::Value* mask);
void store(LaneBuilder& b, const Access& access, LlvmValues values, llvm::Value* mask);
/// An atomic instruction, lane after lane. Gives the old values. Scalar code has no mask.
llvm::Value* update(LaneBuilder& b, const Access& access, ir::Join join, ir::Scalar type,
                    LlvmValues values, llvm::Value* mask);

} // namespace brook::cpu
