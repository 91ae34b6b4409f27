// Expands a group's collectives: totals, prefixes and shuffles. Every device joins in one order:
// within each warp of 32 members by doubling distances (Kogge and Stone), and then the warps from
// left to right.
#pragma once

#include "ir/ir.h"

namespace brook::passes {

constexpr int warpSize = 32;

/// All members must reach each collective together. Without `hasWarps`, only barriers and shared
/// arrays remain.
ir::Function expandGroupFunctions(const ir::Function& function, int groupSize, bool hasWarps);

} // namespace brook::passes
