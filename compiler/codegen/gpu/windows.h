// Groups the affine accesses that a thread gathers into runs that one wide access can load.
#pragma once

#include "codegen/gpu/tiling.h"

namespace brook::gpu {

/// `count` affine accesses along a row. If their stream is aligned, so is the first.
struct Window {
    analysis::AffineAccess first;
    int count = 0;
};

/// Forms windows, and removes from `affine` the accesses that they cover.
std::vector<Window> takeWindows(const ir::Kernel& kernel, const Tiling& tiling,
                                std::set<analysis::AffineAccess>& affine,
                                const codegen::KnownCall* known);

/// The windows of the whole kernel.
std::vector<Window> windowsOf(const ir::Kernel& kernel, const analysis::Accesses& accesses,
                              const Tiling& tiling);

/// The access that is `distance` elements further along its row.
analysis::AffineAccess along(analysis::AffineAccess access, int64_t distance);

} // namespace brook::gpu
