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

/// A group's i32 numbers along the three dimensions of the grid.
using GroupNumbers = std::array<ir::Value, 3>;
GroupNumbers launchedGroup(ir::Builder& b);

ThreadPlace placeThread(codegen::Binder& binder, const module::ThreadGrid& grid,
                        const GroupNumbers& group, bool isPlane = false);

/// Loads the `<>` streams at one position.
codegen::ParameterValues loadInputsAt(codegen::Binder& binder, const codegen::Coordinates& position,
                                      bool mayResize);

/// Visits `start` and the positions behind it, `count` in all or up to the launch's end.
void forEachPlane(codegen::Binder& binder, codegen::Coordinates start, int count,
                  const std::function<void(const codegen::Coordinates&)>& visit);

} // namespace brook::gpu
