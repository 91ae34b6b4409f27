// Writes out a group's totals, prefixes and shuffles. Every device joins in one order: within each
// team of 32 members by doubling distances (Kogge and Stone), and then the teams from left to
// right.
#pragma once

#include "ir/ir.h"

namespace brook::passes {

constexpr int teamSize = 32;

/// All members must reach each of them together. Without `hasTeams`, only barriers and shared
/// arrays remain.
ir::Function expandGroupFunctions(const ir::Function& function, int groupSize, bool hasTeams);

} // namespace brook::passes
