#pragma once

#include "analysis/affine_forms.h"

namespace brook::passes {

/// Writes out the iterations of short loops that subscript something, so that the subscripts become
/// known. Takes a simplified function, and adds the guards that its counts rest on.
ir::Function unrollShortLoops(const ir::Function& function,
                              std::span<const ir::Parameter> parameters, analysis::Guards& guards,
                              int64_t mostAdded = 1536);

/// The same for loops whose counter picks a field, as in `cell.f[i]` or `v[i]`. Until then, each
/// iteration reads and writes every field that it might pick. It assumes nothing of a call.
bool picksFieldsInLoop(const ir::Function& function);
ir::Function unrollFieldLoops(const ir::Function& function,
                              std::span<const ir::Parameter> parameters);

} // namespace brook::passes
