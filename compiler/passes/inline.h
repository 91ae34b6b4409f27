// Copies one function into another. Sub-kernel calls, mappings and rewriting passes all work
// this way: they differ in which instructions they replace during the copy.
#pragma once

#include "ir/builder.h"

namespace brook::passes {

/// Sees each instruction that has no blocks, with its operands already translated. Gives the values
/// that stand for its results, or nothing to have it copied.
using Replace = std::function<std::optional<ir::Values>(const ir::Instruction& instruction,
                                                        const ir::Values& operands)>;

void inlineFunction(ir::Builder& builder, const ir::Function& callee, const Replace& replace);

} // namespace brook::passes
