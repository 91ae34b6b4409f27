// Loads for lanes that lie close together in no pattern that brcc knows, as in `a[y][x / 8 * 8]` or
// across short rows. A few vector loads and a permutation take far less time than a gather.
// A small table, such as a palette, is one window for any subscripts.
#pragma once

#include "codegen/cpu/llvm/lane_addresses.h"

namespace brook::cpu {

/// Whether the processor and the access allow a window, in which one scalar of each lane is found.
bool canLoadFromWindows(const LaneBuilder& b, const Access& access);

/// Tests where the lanes lie, and calls `otherwise` if they are too far apart, or the table too
/// large.
llvm::Value* loadFromWindows(LaneBuilder& b, const Access& access,
                             const std::function<llvm::Value*()>& otherwise);

} // namespace brook::cpu
