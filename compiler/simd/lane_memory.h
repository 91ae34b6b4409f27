// Loads and stores for all lanes, in the cheapest form that their addresses allow.
#pragma once

#include "ir/ir.h"
#include "simd/lane_builder.h"

namespace brook::simd {

/// If `guard` holds, lane n of a 32-bit vector is `first + n * step`, wrapping.
struct Progression {
    llvm::Value* first = nullptr;
    int step = 1;
    llvm::Value* guard = nullptr;
};

struct Operand {
    llvm::Value* value = nullptr;
    std::optional<Progression> progression{};
};

/// What the instruction makes of its operands' progressions.
std::optional<Progression> progressionOf(LaneBuilder& b, ir::Op op, ir::Scalar type,
                                         const Operand& left, const Operand& right);

/// `count` scalars at byte `(row + x) * stride + offset` from `base`.
struct Access {
    llvm::Value* base = nullptr;
    llvm::Value* row = nullptr;
    Operand x;
    llvm::Type* scalar = nullptr;
    int stride = 0;
    int offset = 0;
    int count = 1;
    bool isInBounds = false; ///< In idle lanes too.
    /// No other thread sees this memory, and a progression may run `paddingOf` scalars past its
    /// end.
    bool isPadded = false;
};

inline int paddingOf(int lanes) { return 2 * lanes; }

/// At least one lane of `mask` must be active.
LlvmValues load(LaneBuilder& b, const Access& access, llvm::Value* mask);
void store(LaneBuilder& b, const Access& access, LlvmValues values, llvm::Value* mask);

} // namespace brook::simd
