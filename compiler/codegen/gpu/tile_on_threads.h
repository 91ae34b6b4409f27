#pragma once

#include "codegen/gpu/thread_place.h"

namespace brook::gpu {

/// Each thread loads all that its positions read, in wide accesses where those are aligned and
/// need no clamp. It then computes, and stores.
void emitTile(codegen::Binder& binder, const TilePlan& plan, const Tiling& tiling,
              const ThreadPlace& place);

} // namespace brook::gpu
