// Recognises vectors of subscripts that step evenly from lane to lane.
#pragma once

#include "codegen/cpu/llvm/lane_builder.h"
#include "ir/ir.h"

#include <optional>

namespace brook::cpu {

/// If `guard` holds, lane n of a 32-bit vector is `first + n * step`, wrapping.
struct Progression {
    llvm::Value* first = nullptr;
    int step = 1;
    llvm::Value* guard = nullptr;
    /// If these are known, the lanes are those ints clamped to them, whatever the guard says.
    llvm::Value* low = nullptr;
    llvm::Value* high = nullptr;
    /// If these are known and `wrapsOnce` holds, the lanes start again from 0 at `period`.
    llvm::Value* period = nullptr;
    llvm::Value* wrapsOnce = nullptr;
};

/// If `guard` holds, lane 2n is `even + n` and lane 2n + 1 is `odd + n`, as in `x / 2`.
struct Halves {
    llvm::Value* even = nullptr;
    llvm::Value* odd = nullptr;
    llvm::Value* guard = nullptr;
};

struct Operand {
    llvm::Value* value = nullptr;
    std::optional<Progression> progression{};
    std::optional<Halves> halves{};
    llvm::Value* holdsInSomeLane =
        nullptr; ///< Of a comparison, if scalars can tell. Idle lanes count.
};

/// What the instruction makes of its operands' progressions.
std::optional<Progression> progressionOf(LaneBuilder& b, ir::Op op, ir::Scalar type,
                                         const Operand& left, const Operand& right);
std::optional<Halves> halvesOf(LaneBuilder& b, ir::Op op, ir::Scalar type, const Operand& left,
                               const Operand& right);

/// Null unless it compares rising lanes with a scalar for equality.
llvm::Value* someLaneEquals(LaneBuilder& b, ir::Op op, const Operand& left, const Operand& right);

/// The remainder of rising lanes, which takes only one scalar division unless they span a whole
/// period. `divide` gives it in any case.
llvm::Value* remainderOf(LaneBuilder& b, const Operand& dividend, llvm::Value* period,
                         const std::function<llvm::Value*()>& divide);

} // namespace brook::cpu
