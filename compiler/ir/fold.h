// The language's arithmetic on known values.
#pragma once

#include "ir/ir.h"

#include <span>

namespace brook::ir {

/// The result of an arithmetic instruction, or nothing if the instruction is of another kind.
std::optional<Constant> fold(const Instruction& instruction, Scalar resultType,
                             std::span<const Constant> operands);

Constant convertConstant(Constant value, Scalar type);

/// The operation's identity element, which is the result of reducing no values.
Constant identityOf(Op op, Scalar type);
/// Like identityOf, but joining with it also leaves a float that is -0 or a NaN unchanged.
Constant vanishingValueOf(Op op, Scalar type);

/// Whether `x op right` is x for every x.
bool isRightIdentity(Op op, Constant right);

} // namespace brook::ir
