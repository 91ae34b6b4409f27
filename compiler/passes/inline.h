// Copies one function into another. Sub-kernel calls, mappings and rewriting passes all work
// this way: they differ in which instructions they replace during the copy.
#pragma once

#include "passes/copier.h"

namespace brook::passes {

void inlineFunction(ir::Builder& builder, const ir::Function& callee, const Replace& replace);

} // namespace brook::passes
