// How much stack a kernel's CPU code may use.
#pragma once

#include "codegen/common/plan.h"

namespace brook::cpu {

/// An upper bound for every variant with at most so many lanes, and rows in a tile. Pages that are
/// never touched cost nothing, so it is generous.
size_t stackBytesOf(const ir::Kernel& kernel, const codegen::Traits& traits, size_t lanes,
                    size_t rows);

} // namespace brook::cpu
