// Groups the cells that a thread gathers into runs that one wide access can load.
#pragma once

#include "codegen/gpu/tiling.h"

namespace brook::gpu {

/// `count` cells along a row. If their stream is aligned, so is the first.
struct Window {
    analysis::Cell first;
    int count = 0;
};

/// Takes from `cells` those that the windows cover.
std::vector<Window> takeWindows(const ir::Kernel& kernel, const Tiling& tiling,
                                std::set<analysis::Cell>& cells);

/// Those of the whole kernel.
std::vector<Window> windowsOf(const ir::Kernel& kernel, const analysis::Accesses& accesses,
                              const Tiling& tiling);

/// The cell so much further along its row.
analysis::Cell along(analysis::Cell cell, int64_t distance);

} // namespace brook::gpu
