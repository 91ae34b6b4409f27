#pragma once

#include "codegen/common/groups.h"

namespace brook::cpu {

/// Each phase is a loop over the members. What a member carries from phase to phase lies in arrays.
void emitGroup(codegen::Binder& binder, const codegen::GroupPlace& place);

} // namespace brook::cpu
