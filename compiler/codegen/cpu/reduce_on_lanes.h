#pragma once

#include "codegen/common/binder.h"

namespace brook::cpu {

/// Runs the item with this i64 number, of a stage of a reduction.
void emitReductionItem(codegen::Binder& binder, const codegen::Traits& traits,
                       const module::CpuVariant& variant, bool hasVectors, ir::Value item);

} // namespace brook::cpu
