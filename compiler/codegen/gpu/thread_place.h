// Where a thread of a map is, from its number and that of its group.
#pragma once

#include "codegen/gpu/tiling.h"

namespace brook::gpu {

struct ThreadPlace {
    codegen::Coordinates groupStart;
    codegen::Coordinates start;       ///< Its first position, which may lie past the launch's end.
    std::array<ir::Value, 2> inGroup; ///< The offset from `groupStart` to `start`.
    ir::Value isInside;
};

/// Takes a GpuPositions or a GpuTiles.
ThreadPlace placeThread(codegen::Binder& binder, const module::GpuVariant& variant,
                        const Target& target);

} // namespace brook::gpu
