// Writes out the language's rules for the cases that C, CUDA, OpenCL and LLVM leave open, so that
// what follows may use each target's own operators.
#pragma once

#include "ir/builder.h"

namespace brook::passes {

struct TargetArithmetic {
    /// The target's float min and max already ignore NaN and order the zeros.
    bool hasMinMax = false;
    bool hasAtomicFloatSum = false;
    /// Its threads come in warps that can read each other's registers.
    bool hasWarps = false;
    bool hasHalves = false; ///< It has `fromhalf` and `tohalf`.
    /// Its conversion of an f32 to 32 bits saturates, and gives zero for NaN.
    bool convertsFloatsSafely = false;
    /// It has one instruction for `max(min(x, y), 0)`, as Hopper does, but none for the other
    /// order.
    bool clampsAboveFirst = false;
};

/// Afterwards, divisors and shift counts are safe, floats fit the integers that they convert to,
/// gathers are clamped, scatters are guarded, and the target has every atomic instruction.
ir::Function defineEdgeCases(const ir::Function& function,
                             const std::vector<ir::Parameter>& parameters, TargetArithmetic target);

/// For a target with no conversions of halves.
ir::Function expandHalves(const ir::Function& function);

// The same rules, for a mapping that copies instructions one by one.

/// Gives nothing, and emits nothing, if the instruction is safe as it is.
std::optional<ir::Values> defineArithmetic(ir::Builder& b, ir::Op op, const ir::Values& x,
                                           ir::Scalar resultType, TargetArithmetic target);
ir::Value clampSubscript(ir::Builder& b, ir::Value subscript, ir::Value extent,
                         TargetArithmetic target = {});
/// Whether the subscripts of this access to an array are in range.
ir::Value isInside(ir::Builder& b, const ir::Instruction& access, int rank);
/// A div or rem of two i32, the first not negative and the second above zero. Signs cost time.
ir::Value divideUnsigned(ir::Builder& b, ir::Op op, const ir::Values& x);

} // namespace brook::passes
