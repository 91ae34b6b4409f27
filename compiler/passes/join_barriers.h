#pragma once

#include "ir/ir.h"

namespace brook::passes {

/// Afterwards, all members of a group reach each barrier, or none does. Where they did not before,
/// a member that has taken another way now goes along idly until its own way resumes.
ir::Function joinBarriers(const ir::Function& function,
                          const std::vector<ir::Parameter>& parameters);

} // namespace brook::passes
