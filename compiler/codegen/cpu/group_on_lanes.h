#pragma once

#include "codegen/common/binder.h"

namespace brook::cpu {

/// Runs the group with this i64 number. Each phase is a loop over its members, and what a member
/// carries from phase to phase lies in arrays.
void emitGroup(codegen::Binder& binder, ir::Value group);

} // namespace brook::cpu
