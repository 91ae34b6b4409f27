// The loops that put neighbouring positions in neighbouring lanes.
#pragma once

#include "mapping/coordinates.h"

namespace brook::simd {

/// Runs `body` for each i32 below `count`.
void forEachLane(ir::Builder& b, ir::Value count, const std::function<void(ir::Value)>& body);

/// `number` is an i32 that counts the visits, and wraps.
using PositionVisitor = std::function<void(const mapping::Coordinates& position, ir::Value number)>;

/// Visits `count` positions of the box at `corner`, from number `first` on in row-major order.
void forEachPosition(ir::Builder& b, const mapping::Coordinates& corner,
                     const mapping::Coordinates& extents, ir::Value first, ir::Value count,
                     const PositionVisitor& visit);

} // namespace brook::simd
