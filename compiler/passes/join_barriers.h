#pragma once

#include "ir/ir.h"

namespace brook::passes {

/// Afterwards, all members of a group reach each barrier, or none does. Where they did not before,
/// a member that has taken another branch now follows along, masked off, until its own path
/// resumes.
ir::Function joinBarriers(const ir::Function& function,
                          const std::vector<ir::Parameter>& parameters);

/// Adds a barrier after each if, scope or loop of an entry point that holds one, and at the end of
/// each iteration of such a loop. Without them, PoCL can send every member the same way at a
/// branch.
void sealBarrierRegions(ir::Function& entry);

} // namespace brook::passes
